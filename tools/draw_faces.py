"""Draw all 52 units and 15 visemes on one face.

python tools/draw_faces.py SHEET.png [SEED]
"""

import math
import sys
from dataclasses import replace

import numpy as np
from PIL import Image, ImageDraw, ImageFont

import pratfall as pf
from pratfall.face.shapes import UNITS, VISEMES, shapes
from pratfall.model.stage import Animation, Track
from pratfall.model.stage_builder import stage_figure
from pratfall.render.framing import still_camera
from pratfall.render.subject import Subject

SIZE, COLUMNS, IN_VIEW = (160, 180), 13, 0.2  # px; m
NAMES = (*UNITS, *VISEMES, "happy", "angry", "sad", "relaxed", "surprised", "pain", "effort", "fright")


def sheet_of(person: pf.Character) -> Image.Image:
    figure = person._figure
    stage = stage_figure(figure.name, figure.skeleton, figure.lods()[:1])
    track = Track(
        len(stage.nodes) - 1,
        "weights",
        np.arange(len(NAMES), dtype=float),
        np.array([shapes()[name] for name in NAMES]),
    )
    subject = Subject(replace(stage, animations=(Animation("faces", (track,)),)), SIZE, ())
    eye = figure.skeleton.rest_positions()[figure.skeleton.humanoid["leftEye"]]
    camera = still_camera(np.array([0, eye[1] - 0.035, eye[2]]), IN_VIEW, math.radians(10), 0)
    sheet = Image.new("RGB", (COLUMNS * SIZE[0], math.ceil(len(NAMES) / COLUMNS) * SIZE[1]), "white")
    for index, name in enumerate(NAMES):
        panel = Image.fromarray(subject.paint(index, camera))
        ImageDraw.Draw(panel).text(
            (3, 2), name, "black", ImageFont.load_default(14), stroke_width=2, stroke_fill="white"
        )
        sheet.paste(panel, (index % COLUMNS * SIZE[0], index // COLUMNS * SIZE[1]))
    return sheet


if __name__ == "__main__":
    person = pf.person(int(sys.argv[2]) if len(sys.argv) > 2 else 0)
    sheet_of(person.wearing(["wear/tee", "wear/cropped_hair"])).save(sys.argv[1])
