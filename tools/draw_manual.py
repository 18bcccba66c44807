"""Draw the manual's pictures of the bundled scenes, into docs/.

python tools/draw_manual.py [NAME ...]
"""

import sys
import tempfile
from pathlib import Path

import numpy as np
from PIL import Image

import pratfall as pf
from pratfall.render.video import save_video
from pratfall.scenes.reader import bundled_scene

DOCS = Path(__file__).parents[1] / "docs"
STILLS = {
    "falls": 1.9,
    "props": 12.85,
    "bus": 14.5,
    "shot": 11.7,
    "stairs": 4.5,
    "crowd": 4.0,
    "talk": 1.5,
    "doll": 3.0,
}  # s
STRIPS = ("leaps", "jumped", 0.15, 0.3), ("sits", "sat", 2.2, 0), ("porter", "picked_up", 2.8, 0)  # s
MOVING = {"street": (7.9, 15.4)}


def draw(name: str) -> None:
    run = pf.run_scene(bundled_scene(name))
    if name in MOVING:
        (start, end), size, rate, quality = MOVING[name], (800, 450), 15, 45
    else:
        (start, end), size, rate, quality = (STILLS[name], STILLS[name] + 0.05), (1280, 720), 20, 85
    path, shown = DOCS / f"{name}.webp", run.take._recording()
    save_video(path, shown, shots=run._shots, start=start, end=end, size=size, rate=rate, quality=quality)


def draw_filmstrip() -> None:
    """What the command in docs/pictures.md draws."""
    with tempfile.TemporaryDirectory() as folder:
        take, strip = Path(folder, "street.glb"), Path(folder, "fall.png")
        pf.run_scene(bundled_scene("street")).take.save(take)
        pf.render_file(take, strip, actor="falls", start=8, end=16, frames=18)
        with Image.open(strip) as picture:
            picture.save(DOCS / "filmstrip.webp", quality=80)


def draw_verbs() -> None:
    """Six moments each of a leap, of sitting down and of a lift, from the demo."""
    run = pf.run_scene(bundled_scene("props"))
    when = {(each["actor"], each["kind"]): each["time"] for each in run.report["events"]}
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        run.take.save(take := Path(folder, "props.glb"))
        for actor, kind, before, after in STRIPS:
            start, end = when[actor, kind] - before, when[actor, kind] + after
            pf.render_file(
                take, strip := Path(folder, "strip.png"), actor=actor, start=start, end=end, frames=6
            )
            with Image.open(strip) as picture:
                rows.append(np.array(picture.convert("RGB")))
    Image.fromarray(np.vstack(rows)).save(DOCS / "verbs.webp", quality=80)


OTHERS = {"filmstrip": draw_filmstrip, "verbs": draw_verbs}

if __name__ == "__main__":
    for name in sys.argv[1:] or [*MOVING, *STILLS, *OTHERS]:
        if name in OTHERS:
            OTHERS[name]()
        else:
            draw(name)
