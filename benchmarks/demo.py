"""How long `pratfall demo` takes: first with an empty cache, then warm, with and without the picture.

python benchmarks/demo.py
"""

import os
import subprocess
import sys
import tempfile
from time import perf_counter

import numpy as np


def run_demo(folder: str, *flags: str) -> str:
    command = [sys.executable, "-m", "pratfall", "demo", "--out", folder, *flags]
    environment, moments = os.environ | {"PRATFALL_CACHE": folder}, [perf_counter()]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, env=environment) as demo:
        moments += [perf_counter() for _ in demo.stdout]
    if demo.returncode:
        sys.exit("the demo failed")
    return f"{perf_counter() - moments[0]:5.1f} s, longest silence {np.diff(moments).max():.1f} s"


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        print("first run        ", run_demo(scratch), flush=True)
        print("warm             ", run_demo(scratch), flush=True)
        print("warm, no picture ", run_demo(scratch, "--no-video"))
