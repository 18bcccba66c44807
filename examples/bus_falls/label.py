"""Writes labels.csv for the runs of batch.toml: `python label.py FOLDER`."""

import csv
import json
import sys
from pathlib import Path

import numpy as np

VEHICLE, LANDING_FORCE = -2, 100  # in `contact_others`; N


def labels_of(job: Path) -> dict[str, object]:
    facts, arrays = json.loads(job.read_text("utf-8")), np.load(job.with_suffix(".npz"))
    (passenger,), events = facts["report"]["actors"], facts["report"]["events"]
    falls = [event["time"] for event in events if event["kind"] == "fell"]
    segments = arrays["segments"][arrays["contact_segments"]]
    forces = np.linalg.norm(arrays["contact_forces"], axis=1)
    on_bus = arrays["contact_others"] == VEHICLE
    blows = np.flatnonzero(on_bus & (forces > LANDING_FORCE) & ~np.char.endswith(segments, "Foot"))
    return {
        "file": job.with_suffix(".npz").name,
        "deceleration": facts["swept"]["events.0.acceleration"],
        "facing_degrees": facts["swept"]["actors.passenger.facing_degrees"],
        "height": passenger["height"],
        "mass": passenger["mass"],
        "fell": bool(falls),
        "fell_at": falls[0] if falls else "",
        "first_struck": segments[blows[0]] if len(blows) else "",
        "hardest_struck": segments[blows[forces[blows].argmax()]] if len(blows) else "",
        "peak_newtons": round(forces[blows].max(initial=0)),
        "peak_head_newtons": round(forces[on_bus & (segments == "head")].max(initial=0)),
    }


folder = Path(sys.argv[1])
rows = [labels_of(job) for job in sorted(folder.glob("falls/*.json"))]
if not rows:
    sys.exit(f"{folder} has no runs: give the --out of `pratfall batch`")
with (folder / "labels.csv").open("w", newline="", encoding="utf-8") as file:
    table = csv.DictWriter(file, list(rows[0]))
    table.writeheader()
    table.writerows(rows)
print(f"{sum(row['fell'] is True for row in rows)} of {len(rows)} fell. Wrote {folder / 'labels.csv'}")
