"""Loads a PMX, turn about with npm's mmd-parser parsing it.

npm install --no-save --prefix . mmd-parser@1.0.4 && python benchmarks/load.py MODEL.pmx
"""

import subprocess
import sys
from pathlib import Path
from time import perf_counter

import numpy as np

import pratfall as pf
from pratfall.formats.mmd.pmx import parse_pmx

ROUNDS, RUNS = 7, 5
PEER = """
const { Parser } = require("mmd-parser");
for (let run = 0; run < process.argv[2]; run++) {
  const start = performance.now();
  new Parser().parsePmx(new Uint8Array(require("fs").readFileSync(process.argv[1])).buffer, true);
  console.log(performance.now() - start);
}"""


def milliseconds(work) -> float:
    start = perf_counter()
    work()
    return (perf_counter() - start) * 1e3


if __name__ == "__main__":
    path, theirs, loads, parses, wholes = Path(sys.argv[1]).resolve(), [], [], [], []
    load = pf.load
    first = milliseconds(lambda: load(path))
    for _ in range(ROUNDS):
        printed = subprocess.check_output(
            ["node", "-e", PEER, path, str(RUNS)], cwd=Path(__file__).parents[1]
        )
        theirs.append([float(line) for line in printed.split()])
        loads += [milliseconds(lambda: load(path)) for _ in range(RUNS)]
        wholes += [milliseconds(lambda: load(path)._figure.meshes) for _ in range(RUNS)]
        parses += [milliseconds(lambda: parse_pmx(path.read_bytes())) for _ in range(RUNS)]
    cold, warm = np.median(np.array(theirs)[:, 0]), np.median(np.array(theirs)[:, 1:])
    print(f"mmd-parser  {warm:.1f} ms; {cold:.1f} the first time in a process")
    print(f"pf.load     {np.median(loads):.1f} ms; {first:.1f} at first. Ratio {np.median(loads) / warm:.2f}")
    print(f"  + meshes  {np.median(wholes):.1f} ms. Ratio {np.median(wholes) / warm:.2f}")
    print(f"  parsing   {np.median(parses):.1f} ms. Ratio {np.median(parses) / warm:.2f}")
