"""From traits to the positions of the data's vertices, in its own pose: arms half raised, feet apart."""

from collections import defaultdict
from collections.abc import Mapping
from functools import cache

import numpy as np

from pratfall.assets.mpfb import body_data
from pratfall.assets.tables import table
from pratfall.body.geometry import smoothstep
from pratfall.body.template import template
from pratfall.errors import PratfallError, checked_number, unknown_name
from pratfall.maths.arrays import Floats
from pratfall.model.look import BodyTraits

ANCESTRIES = ("african", "asian", "caucasian")  # the data's names


def shaped(traits: BodyTraits) -> Floats:
    """(vertex, 3) m, symmetric, and of about the right height."""
    data = body_data()
    positions = data.positions + _blend(_build_mix(traits))
    face = _blend(_face_mix(traits))
    # Ancestry and age also move the whole head, with a change of stature that we leave out.
    positions += (face - _head_joint(face)) * _head_share()[:, None]
    positions = (positions + positions[data.mirror] * (-1, 1, 1)) / 2
    return _sized(positions, traits.height)


def head_length(positions: Floats) -> float:
    """From the underside of the chin to the crown."""
    skin = positions[: template().skin_count]
    return float(skin[:, 1].max() - skin[_chin(), 1])


def face_slider_count() -> int:
    return len(table("body", "shape")["face"])


def face_values(face: object) -> tuple[float, ...]:
    """From a preset's name, or from a dict of sliders that may name a `preset` to start from."""
    tuning, given = table("body", "shape"), {"preset": face} if isinstance(face, str) else face
    if not isinstance(given, Mapping):
        raise PratfallError(f"face must be a preset's name or a dict of sliders, not {face!r}")
    names, preset = [row[0] for row in tuning["face"]], given.get("preset", "neutral")
    if not isinstance(preset, str) or preset not in tuning["face_presets"]:
        raise PratfallError(unknown_name("face preset", preset, tuning["face_presets"]))
    for name in given:
        if name not in (*names, "preset"):
            raise PratfallError(unknown_name("face slider", name, names))
    sliders = tuning["face_presets"][preset] | dict(given)
    return tuple(checked_number(name, sliders.get(name, 0), -1, 1) for name in names)


def _levels(value: float) -> dict[str, float]:
    low, high = max(1 - 2 * value, 0), max(2 * value - 1, 0)
    return {"min": low, "average": 1 - low - high, "max": high}


def _sexes(traits: BodyTraits) -> dict[str, float]:
    return {"female": traits.feminine, "male": 1 - traits.feminine}


def _build_mix(traits: BodyTraits) -> dict[str, float]:
    mix: dict[str, float] = defaultdict(float)
    muscles, weights, proportions = map(_levels, (traits.muscle, traits.weight, traits.proportions))
    for sex, of_sex in _sexes(traits).items():
        for ancestry in ANCESTRIES:
            mix[f"{ancestry}-{sex}-young"] = of_sex / len(ANCESTRIES)
        for muscle, of_muscle in muscles.items():
            for weight, of_weight in weights.items():
                build, share = f"{sex}-young-{muscle}muscle-{weight}weight", of_sex * of_muscle * of_weight
                mix[f"universal-{build}"] += share
                mix[f"{build}-uncommonproportions"] = share * proportions["min"]
                mix[f"{build}-idealproportions"] = share * proportions["max"]
        for muscle, weight, strength in table("body", "shape")["extra_weight"]:
            extra = strength * of_sex * weights[weight] * muscles[muscle]
            mix[f"universal-{sex}-young-minmuscle-{weight}weight"] += extra
            mix[f"universal-{sex}-young-minmuscle-averageweight"] -= extra
    return mix


def _face_mix(traits: BodyTraits) -> dict[str, float]:
    tuning = table("body", "shape")
    mix: dict[str, float] = defaultdict(float, tuning["resting_face"])
    old = traits.age * tuning["oldest"]
    for sex, of_sex in _sexes(traits).items():
        for ancestry, amount in zip(ANCESTRIES, traits.ancestry, strict=True):
            share = amount / sum(traits.ancestry)
            mix[f"{ancestry}-{sex}-young"] = of_sex * (share * (1 - old) - 1 / len(ANCESTRIES))
            mix[f"{ancestry}-{sex}-old"] = of_sex * share * old
    for value, (_, stem, low, high, strength) in zip(traits.face, tuning["face"], strict=False):
        for side in "lr":
            mix[f"{stem.format(side=side)}-{low if value < 0 else high}"] = abs(value) * strength
    for name, strength in tuning["feminine_face"].items():
        mix[name] += strength * traits.feminine
    return mix


def _blend(mix: Mapping[str, float]) -> Floats:
    total = np.zeros(body_data().positions.shape, np.float32)
    for name, share in mix.items():
        if share:
            total += np.float32(share) * target_offsets(name)
    return total.astype(float)


@cache
def target_offsets(name: str) -> Floats:
    data = body_data()
    offsets = np.zeros(data.positions.shape, np.float32)
    offsets[data.targets[name].vertices] = data.targets[name].offsets
    return offsets


def _sized(positions: Floats, height: float) -> Floats:
    """Scaled to `height`, with the girth and the head that suit that height."""
    tuning = table("body", "shape")
    heights = positions[: template().skin_count, 1]
    scale = height / np.ptp(heights)
    girth = scale * (height / tuning["girth"]["at_height"]) ** tuning["girth"]["exponent"]
    heads = np.interp(height, tuning["heads"]["heights"], tuning["heads"]["counts"])
    pivot = _head_joint(positions)
    body = (positions - pivot) * (girth, scale, girth)
    head = (positions - pivot) * (height / heads / head_length(positions))
    return np.asarray(body + (head - body) * _head_share()[:, None])


def _head_joint(positions: Floats) -> Floats:
    return np.asarray(positions[body_data().groups["joint-head"]].mean(axis=0))


@cache
def _head_share() -> Floats:
    """1 on the head and what is inside it, fading down the neck."""
    data, shared = body_data(), template()
    neck, chin = (data.positions[data.groups[f"joint-{cube}"], 1].mean() for cube in ("neck", "jaw"))
    share = smoothstep(neck, chin, data.positions[:, 1])
    share[: shared.skin_count] = np.minimum(shared.share("head", "jaw") + shared.share("neck") / 3, 1)
    return share


@cache
def _chin() -> int:
    """The lowest vertex on the midline that is no further back than the chin's cube."""
    data = body_data()
    skin = data.positions[: template().skin_count]
    cube = data.positions[data.groups["joint-jaw"]].mean(axis=0)
    on_chin = (np.abs(skin[:, 0]) < 1e-4) & (skin[:, 2] > cube[2] - 0.01) & (template().share("jaw") > 0.5)
    return int(np.where(on_chin, skin[:, 1], np.inf).argmin())
