"""Stencils for the features that are painted on the skin. Lengths are metres on the chart."""

from functools import cache

import numpy as np

from pratfall.assets.tables import table
from pratfall.body.atlas import SIZE, Stencil
from pratfall.body.chart import chart
from pratfall.body.eyes import eyeball
from pratfall.body.geometry import smoothstep
from pratfall.body.skin_relief import skin_relief
from pratfall.body.skull import azimuths, hairline
from pratfall.body.texels import skin_stencil, texel_mask, texel_places, used_texels
from pratfall.maths.arrays import Floats
from pratfall.maths.noise import blotches
from pratfall.model.humanoid import FINGERS

CHEEK, NOSE_TIP, NOSTRIL = (0.045, 1.572, 0.112), (0, 1.568, 0.152), (0.009, 1.5645, 0.137)
NECK_BASE = 1.45  # y above which skin is the head's
WRIST = 0.68  # x beyond which skin is a hand's


@cache
def features() -> dict[str, Stencil]:
    places = texel_places()
    on_head = places[:, 1] > NECK_BASE
    head = np.column_stack([np.abs(places[on_head, 0]), places[on_head, 1:]])
    masks = {name: texel_mask(name)[on_head] for name in ("ears", "eyelids", "lips", "inside-mouth")}
    grain = np.random.default_rng(0).random(len(head))
    mottle, specks = (blotches(SIZE, blur, 1)[used_texels()][on_head] for blur in (5.0, 0.7))
    in_front = smoothstep(0.06, 0.09, head[:, 2]) * smoothstep(
        0.1, 0.08, np.abs(head[:, 1] - CHEEK[1] - 0.015)
    )
    # The head lies on its side in the atlas, so these are blurred down the face, and along a brow.
    whiskers, hairs = (blotches(SIZE, blur, 2)[used_texels()][on_head] for blur in ((0.4, 0.7), (1.1, 0.5)))
    face = {
        "mottle": in_front * 0.42 * smoothstep(-2, 3, 0.6 * mottle + 0.8 * specks),
        "age spots": in_front * 0.5 * smoothstep(2.2, 4.2, 0.3 * mottle + specks) * (1 - masks["lips"]),
        "flush": 0.55 * spot(head, CHEEK, 0.026) + 0.4 * spot(head, NOSE_TIP, 0.016) + 0.45 * masks["ears"],
        "lips": masks["lips"] * (0.86 + 0.1 * whiskers.clip(-1, 1)),
        "eyelids": 0.6 * masks["eyelids"] + 0.5 * spot(head, eyeball(chart())[0], 0.024),
        "hollows": masks["inside-mouth"] + spot(head, NOSTRIL, 0.005),
        "lashes": _lashes(head),
        "beard": _beard(head) * (1 - masks["lips"]) * (1 - masks["ears"]) * (0.8 + 0.11 * whiskers),
        "scalp": _scalp(head, grain) * (1 - masks["ears"]),
        "heavy brows": _brows(head, "heavy", hairs),
        "fine brows": _brows(head, "fine", hairs),
    }
    relief = skin_relief()
    young, old = relief["creases"].astype(np.float32).clip(0)
    return {name: skin_stencil(coverage, on_head) for name, coverage in face.items()} | {
        "joints": skin_stencil(_joints(places)),
        "creases": skin_stencil(
            0.55 * young + 0.7 * smoothstep(0.85, 0.3, relief["openness"]) * _shown(places)
        ),
        "wrinkles": skin_stencil(0.4 * (old - young).clip(0, 1.2)),
        "palms": skin_stencil(_palms(places)),
        "nails": skin_stencil(0.8 * (texel_mask("fingernails") + texel_mask("toenails"))),
    }


def spot(points: Floats, centre: Floats | tuple[float, ...], radius: float) -> Floats:
    return np.asarray(np.exp(-(((points - centre) / radius) ** 2).sum(axis=1)))


def _lashes(head: Floats) -> Floats:
    """The rims of the lids, which is where the skin comes closest to the eyeball."""
    centre, radius = eyeball(chart())
    gap = np.linalg.norm(head - centre, axis=1) - radius
    upper = smoothstep(-0.003, 0.001, head[:, 1] - centre[1])
    return smoothstep(0.0012, 0, gap - 0.0005 - 0.0015 * upper) * (0.45 + 0.55 * upper)


def _brows(head: Floats, kind: str, hairs: Floats) -> Floats:
    brows = table("body", "complexion")["brows"]
    x, y, z = head.T
    middle, half = (np.interp(x, brows["x"], brows[kind][name]) for name in ("y", "half"))
    ends = smoothstep(0, 0.006, np.minimum(x - brows["x"][0], brows["x"][-1] - x))
    within = smoothstep(0.0014, -0.0015, np.abs(y - middle) - half - 0.0002 * hairs) * ends * (z > 0.08)
    return np.asarray(within * (0.88 + 0.08 * hairs))


def _beard(head: Floats) -> Floats:
    edge = table("body", "complexion")["beard"]
    x, y, z = head.T
    under_cheeks = smoothstep(0.005, -0.007, y - np.interp(x, edge["x"], edge["y"]))
    # The lower edge climbs from the throat to below the ear.
    over_throat = smoothstep(0, 0.018, y - np.interp(z, (0.03, 0.05, 0.075), (1.55, 1.495, 1.47)))
    return np.asarray(under_cheeks * over_throat * smoothstep(0.035, 0.05, z))


def _scalp(head: Floats, grain: Floats) -> Floats:
    # Averaging nearby azimuths softens the upright stretches of the hairline as well.
    depths = [head[:, 1] - hairline(azimuths(head) + turn) for turn in (-2, -1, 0, 1, 2)]
    return np.asarray(smoothstep(-0.005, 0.006, depths + 0.004 * (grain - 0.5)).mean(axis=0))


def _shown(places: Floats) -> Floats:
    """1 on the head and the hands. Shading the rest would only make the picture's file larger."""
    return np.asarray((places[:, 1] > NECK_BASE) | (np.abs(places[:, 0]) > WRIST), np.float32)


def _joints(places: Floats) -> Floats:
    """Knuckles, elbows and knees, where the skin is redder."""
    skeleton, folded = chart().skeleton, np.column_stack([np.abs(places[:, 0]), places[:, 1:]])
    rest, found = dict(zip(skeleton.names, skeleton.rest_positions(), strict=True)), np.zeros(len(places))
    found += 0.6 * spot(folded, rest["leftLowerArm"] - (0, 0, 0.035), 0.03)
    found += 0.5 * spot(folded, rest["leftLowerLeg"] + (0, 0, 0.05), 0.045)
    on_hand = folded[:, 0] > WRIST
    for name in (f"left{finger}{joint}" for finger, joints in FINGERS.items() for joint in joints):
        found[on_hand] += 0.6 * spot(folded[on_hand], rest[name] + (0, 0.01, 0), 0.01)
    return found


def _palms(places: Floats) -> Floats:
    hand = chart().skeleton.rest_positions()[chart().skeleton.humanoid["leftHand"]]
    underside = smoothstep(0, -0.012, places[:, 1] - hand[1] + 0.45 * np.maximum(places[:, 2] - 0.045, 0))
    return underside * smoothstep(WRIST, WRIST + 0.025, np.abs(places[:, 0]))
