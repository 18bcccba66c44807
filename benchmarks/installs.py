"""Runs the demo from a wheel, an sdist and a git URL of the last commit, each in a new environment.

    python benchmarks/installs.py PYTHON...

It also times `pratfall --help`, beside that Python doing nothing.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

ROOT = Path(__file__).resolve().parents[1]


def seconds(*command: object, cwd: Path) -> float:
    began, clean = time.perf_counter(), {k: v for k, v in os.environ.items() if k != "PYTHONPATH"}
    ended = subprocess.run(list(map(str, command)), cwd=cwd, env=clean, capture_output=True, text=True)
    if ended.returncode:
        sys.exit(f"{command} failed:\n{ended.stdout}{ended.stderr}")
    return time.perf_counter() - began


def sources(folder: Path) -> dict[str, object]:
    seconds("git", "clone", ROOT, "clone", cwd=folder)
    seconds(sys.executable, "-m", "venv", "building", cwd=folder)
    seconds(folder / "building/bin/pip", "install", "build", cwd=folder)
    seconds(folder / "building/bin/python", "-m", "build", "--outdir", folder, "clone", cwd=folder)
    built = {"wheel": next(folder.glob("*.whl")), "sdist": next(folder.glob("*.tar.gz"))}
    return built | {"git": f"git+{(folder / 'clone').as_uri()}"}


def report(python: str, name: str, source: object) -> None:
    with tempfile.TemporaryDirectory(suffix=" мои файлы") as scratch:
        here, tools = Path(scratch), Path(scratch, "env/bin")
        seconds(python, "-m", "venv", "env", cwd=here)
        install = seconds(tools / "pip", "install", source, cwd=here)
        demo = seconds(tools / "pratfall", "demo", cwd=here)
        kinds = {event["kind"] for event in json.loads((here / "out/street.json").read_bytes())["events"]}
        helping, idling = (
            median(seconds(*command, cwd=here) for _ in range(9))
            for command in ((tools / "pratfall", "--help"), (tools / "python", "-c", ""))
        )
    print(
        f"{Path(python).name}, {name}: install {install:.0f} s; demo {demo:.0f} s, with {sorted(kinds)};"
        f" --help {helping:.2f} s, {helping / idling:.0f} times a bare start",
        flush=True,
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        for name, source in sources(Path(folder)).items():
            for python in sys.argv[1:] or [sys.executable]:
                report(python, name, source)
