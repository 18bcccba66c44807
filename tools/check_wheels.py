"""Checks that the core install resolves to wheels alone on each platform, without running any of them.

    python tools/check_wheels.py

It needs uv, from the `dev` extra.
"""

import os
import subprocess
import sys
import tomllib
from itertools import product
from pathlib import Path

from pratfall.assets.tables import table

ROOT = Path(__file__).resolve().parents[1]
PYTHONS = ("3.11", "3.12", "3.13")
PLATFORMS = {
    "Windows x86-64": "x86_64-pc-windows-msvc",
    "macOS Arm": "aarch64-apple-darwin",
    "Linux Arm": "aarch64-manylinux_2_28",
    "Linux x86-64": "x86_64-manylinux_2_28",
}
OLDEST_MACOS = "14.0"


def resolved(requirements: list[str], platform: str, python: str, *options: str) -> set[str]:
    command = [sys.executable, "-m", "uv", "pip", "compile", "-", "--quiet", "--no-header", "--no-annotate"]
    command += ["--python-platform", platform, "--python-version", python, *options]
    environment = os.environ | {"MACOSX_DEPLOYMENT_TARGET": OLDEST_MACOS}
    ended = subprocess.run(
        command, input="\n".join(requirements), env=environment, capture_output=True, encoding="utf-8"
    )
    if ended.returncode:
        raise LookupError(ended.stderr.strip())
    return set(ended.stdout.split())


def faults(platform: str, python: str) -> list[str]:
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))
    pins = [table("assets", name) for name in ("box3d", "mpfb")]
    found, wheels_only = [], ("--only-binary", ":all:")
    try:
        resolved(
            [f"{pin['name']}=={pin['version']}" for pin in pins], platform, python, "--no-deps", *wheels_only
        )
        for requirements in (project["project"]["dependencies"], project["build-system"]["requires"]):
            # Left to itself, pip takes the newest release, even where only an older one has a wheel.
            newest = resolved(requirements, platform, python)
            found += [
                f"no wheel of {each}"
                for each in newest - resolved(requirements, platform, python, *wheels_only)
            ]
    except LookupError as error:
        found.append(str(error))
    return found


if __name__ == "__main__":
    failed = False
    for (name, platform), python in product(PLATFORMS.items(), PYTHONS):
        failed |= bool(found := faults(platform, python))
        print(f"{name}, Python {python}: {'; '.join(found) or 'all wheels'}", flush=True)
    sys.exit(failed)
