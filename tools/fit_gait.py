"""Fit the gait model's coefficients to a folder of CMU motion capture.

    python tools/fit_gait.py FOLDER [OUTPUT.json]

FOLDER holds the BVH files and an index.csv with the columns file, subject, tags and skeleton.
"""

import argparse
import csv
import json
import re
import sys
from collections import Counter
from pathlib import Path

import numpy as np
from gait_fitting.capture import RATE, Capture, load_capture
from gait_fitting.strides import Measures, body_curves, steady_strides
from scipy.ndimage import gaussian_filter1d

from pratfall.errors import PratfallError
from pratfall.storage import read_bytes, replacing

OUTPUT = Path(__file__).resolve().parents[1] / "src/pratfall/motion/gait/coefficients.json"
CREDIT = (
    "The data used in this project was obtained from mocap.cs.cmu.edu. "
    "The database was created with funding from NSF EIA-0196217."
)
UNITS = "speed m/s, cadence steps/s, bob and swing_height m, duty and swing_progress shares, others degrees"
SKELETONS = {"cmu31", "daz43"}
UNUSABLE_TAGS = {"noisy", "limp", "stumble", "side", "turn_in_place", "duplicate"}
# The speeds at which each gait's straight-line fit is written down. Backward strides vary too little
# in speed for a slope, so they get their mean.
ROW_SPEEDS = {"back": (-0.7,), "walk": (0.6, 1.9), "run": (2.2, 5.0)}
IDLE_CURVES = [f"{part}_{turn}" for part in ("pelvis", "chest", "head") for turn in ("pitch", "yaw", "roll")]


def fit(folder: Path) -> dict:
    strides: dict[str, list[tuple[str, Measures]]] = {gait: [] for gait in ROW_SPEEDS}
    idles, used = [], set()
    for row in usable_rows(folder):
        capture = load_capture(folder / row["file"])
        if row["tags"] == "idle":
            idles.append(idle_sway(capture))
        for stride in (*steady_strides(capture), *steady_strides(capture.mirrored())):
            if gait := gait_of(stride, row["tags"].split()):
                strides[gait].append((row["subject"], stride))
                used.add(row["file"])
    for gait, found in (strides | {"idle": idles}).items():
        if len(found) < 2:
            raise PratfallError(f"{folder}: too little {gait} motion to average")
    return {
        "version": 1,
        "credit": CREDIT,
        "units": UNITS,
        "clips": len(used) + len(idles),
        "strides": {gait: len(found) for gait, found in strides.items()},
        "idle_sway": dict(zip(IDLE_CURVES, rounded(np.median(idles, axis=0)), strict=True)),
        "rows": [row for gait, speeds in ROW_SPEEDS.items() for row in regress(strides[gait], speeds)],
    }


def gait_of(stride: Measures, tags: list[str]) -> str | None:
    """None for a stride that is neither: a slow one with a flight phase is a misjudged contact."""
    if stride["duty"] < 0.5:
        return "run" if stride["speed"] > 2 else None
    if "walk" not in tags:
        return None
    return "back" if stride["speed"] < 0 else "walk"


def usable_rows(folder: Path) -> list[dict[str, str]]:
    index = csv.DictReader(read_bytes(folder / "index.csv").decode("utf-8-sig").splitlines())
    if missing := {"file", "subject", "tags", "skeleton"} - set(index.fieldnames or ()):
        raise PratfallError(f"{folder / 'index.csv'}: no column {', '.join(sorted(missing))}")
    rows = {}
    for row in index:
        tags = set(row["tags"].split())
        sound = not tags & UNUSABLE_TAGS and not row["file"].startswith("traps/")
        if sound and row["skeleton"] in SKELETONS and tags & {"walk", "run", "idle"}:
            rows.setdefault(Path(row["file"]).name, row)  # a take can be there in two releases
    return list(rows.values())


def regress(strides: list[tuple[str, Measures]], speeds: tuple[float, ...]) -> list[dict]:
    """Each measure as a straight line in speed, so weighted that no subject dominates."""
    rows: list[dict] = [{"speed": speed} for speed in speeds]
    for name in sorted({name for _, stride in strides for name in stride} - {"speed"}):
        subjects, measured = zip(*(pair for pair in strides if name in pair[1]), strict=True)
        counts = Counter(subjects)
        weights = [counts[subject] ** -0.5 for subject in subjects]
        x, y = ([stride[key] for stride in measured] for key in ("speed", name))
        line = np.polyfit(x, y, len(speeds) - 1, w=weights)
        for row in rows:
            row[name] = rounded(np.polyval(line, row["speed"]))
    return rows


def idle_sway(capture: Capture) -> list[float]:
    """Each angle's typical distance from its mean over a few seconds, which gestures barely move."""
    curves = body_curves(capture, slice(None))
    return [np.median(np.abs(curves[n] - gaussian_filter1d(curves[n], RATE))) for n in IDLE_CURVES]


def rounded(values) -> list | float:
    return (np.round(values, 4) + 0.0).tolist()


def as_json(coefficients: dict) -> str:
    """Indented, but with each list of numbers on one line."""
    text = json.dumps(coefficients, indent=1)
    return re.sub(r"\[[^\[\]{}]*\]", lambda found: json.dumps(json.loads(found[0])), text) + "\n"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("output", type=Path, nargs="?", default=OUTPUT)
    arguments = parser.parse_args()
    try:
        text = as_json(fit(arguments.folder))
        with replacing(arguments.output) as scratch:
            scratch.write_text(text, "utf-8")
    except PratfallError as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()
