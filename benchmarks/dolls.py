"""Assembles the tests' look-alike doll from piles of 3 and of 30 copies, beside trimesh just reading them.

python benchmarks/dolls.py
"""

import sys
import tempfile
from functools import partial
from pathlib import Path
from timeit import repeat

import trimesh

import pratfall as pf

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from piles import FULL_SIZE, pile

if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        for copies in (3, 30):
            source = pile(Path(scratch) / "pile.glb", FULL_SIZE, copies=copies)
            peer = min(repeat(partial(trimesh.load, source), number=1, repeat=3))
            for tree in ("contact", "anatomical"):
                assemble = partial(pf.assemble_doll, source, "Base", scratch, tree=tree)
                ours, report = min(repeat(assemble, number=1, repeat=3)), assemble()
                size = f"{report['meshes'] + report['outliers']} meshes, {report['triangles']} triangles kept"
                print(f"{size}, {tree}: {ours:.2f} s. Ratio {ours / peer:.2f}")
