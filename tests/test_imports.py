"""No module is in an import cycle, not even one that only the type checker sees."""

import ast
import graphlib
from pathlib import Path

import pratfall

ROOT = Path(pratfall.__file__).parent


def imported_by(file):
    for node in ast.walk(ast.parse(file.read_text("utf-8"))):
        if isinstance(node, ast.Import):
            yield from (each.name for each in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield node.module
            yield from (f"{node.module}.{each.name}" for each in node.names)


def test_no_module_is_in_an_import_cycle():
    files = {
        ".".join(file.relative_to(ROOT.parent).with_suffix("").parts): file for file in ROOT.rglob("*.py")
    }
    graph = {name: set(imported_by(file)) & files.keys() for name, file in files.items()}
    assert "pratfall.sim.tick" in graph["pratfall.sim.world"]
    graphlib.TopologicalSorter(graph).prepare()  # raises CycleError, with the cycle


def test_the_simulation_never_asks_where_a_figure_came_from():
    for package in ("sim", "control", "motion", "face", "physics"):
        for file in (ROOT / package).rglob("*.py"):
            assert "figure.origin" not in file.read_text("utf-8"), file
