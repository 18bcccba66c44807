"""Takes a snapshot of a troupe."""

from typing import TYPE_CHECKING

import numpy as np

from pratfall.face.expressing import unit_weights
from pratfall.face.eyes import eye_turns
from pratfall.formats.snapshot import ACTOR, BONE, VEHICLE, WEIGHT, Tables
from pratfall.maths import quaternions
from pratfall.maths.arrays import Floats, Ints, Records
from pratfall.model.ragdoll import as_vector
from pratfall.model.recording import TICK_RATE
from pratfall.rigging.fingers import posed_bones
from pratfall.sim.posing import joint_offsets
from pratfall.sim.snapshot import Snapshot
from pratfall.sim.state import FAR, MID, NEAR

if TYPE_CHECKING:
    from pratfall.sim.troupe import Troupe

Entries = list[tuple[Ints | list[int], Floats]]  # bones, and their transforms


def capture(troupe: "Troupe", slots: Ints, vehicles: dict[int, int]) -> Snapshot:
    """`vehicles` has each one's slot by its rising id."""
    slots = slots[troupe.rows["id"][slots].argsort()]
    actors, traffic = _actors(troupe, slots), np.zeros(len(vehicles), VEHICLE)
    for row, (number, slot) in zip(traffic, vehicles.items(), strict=True):
        row["id"], row["transform"] = number, troupe.fleet.pose(slot)
    posed = np.flatnonzero(actors["tier"] != FAR)
    entries, faces = _details(troupe, slots[posed])
    actors["bones"][posed] = [sum(len(bones) for bones, _ in each) for each in entries]
    actors["weights"][posed] = [len(each) for each in faces]
    bones, weights = np.zeros(actors["bones"].sum(), BONE), np.zeros(actors["weights"].sum(), WEIGHT)
    if len(bones):
        bones["bone"], bones["transform"] = map(
            np.concatenate, zip(*(e for each in entries for e in each), strict=True)
        )
    if len(weights):
        weights["weight"] = np.concatenate(faces)
    tables = Tables(actors, bones, weights, traffic)
    return Snapshot(troupe.ticks / TICK_RATE, as_vector(troupe.setting.anchor), tables)


def _actors(troupe: "Troupe", slots: Ints) -> Records:
    rows, statuses, actors = troupe.rows, troupe.statuses(slots), np.zeros(len(slots), ACTOR)
    actors["id"], actors["tier"], actors["state"] = rows["id"][slots], rows["tier"][slots], statuses["state"]
    far = actors["tier"] == FAR
    actors["transform"] = np.hstack([statuses["hips"], rows["shown"]["rotations"][slots, 0]])
    actors["transform"][far, 3:] = quaternions.about((0, 1, 0), statuses["facing"][far])
    actors["loop"][far] = np.column_stack(
        [rows["stroll"][name][slots[far]] for name in ("gait", "phase", "size")]
    )
    return actors


def _details(troupe: "Troupe", slots: Ints) -> tuple[list[Entries], list[Floats]]:
    """The bones and the face of each. Only those seen from close by have eyes, fingers and faces."""
    rows, (swung, expressions) = troupe.rows, troupe.armatures.moment()
    poses, faces = rows["shown"][slots], rows["face"]["shown"][slots]
    bodies = np.concatenate([joint_offsets(poses, rows["rig"]["offsets"][slots]), poses["rotations"]], -1)
    close = (rows["tier"][slots] == NEAR) | (rows["pin"][slots] == MID)
    units, found, weights = iter(unit_weights(faces[close])), list[Entries](), list[Floats]()
    for index, (slot, is_close) in enumerate(zip(slots.tolist(), close.tolist(), strict=True)):
        figure, entries = troupe.figures[slot], Entries()
        skeleton, (_, extra, own, channels) = (
            figure.skeleton,
            troupe.armatures.layout.get(slot, (0, [], 0, slice(0))),
        )
        if figure.walks:
            bones, curls = posed_bones(skeleton)
            entries.append((bones[1 : len(bodies[index])], bodies[index, 1:]))
            if is_close:
                small = dict(zip(bones[len(bodies[index]) :].tolist(), curls, strict=True))
                small |= {
                    bone: turns[0]
                    for bone, turns in eye_turns(figure, faces["eyes"][index : index + 1]).items()
                }
                kept = [bone for bone in small if bone not in extra]
                turns = np.reshape([small[bone] for bone in kept], (-1, 4))
                entries.append((kept, np.hstack([skeleton.translations[kept], turns])))
        if extra:
            transforms = swung[own].copy()
            transforms[:, :3] += skeleton.translations[extra]
            entries.append((extra, transforms))
        found.append(entries)
        weights.append(np.append(next(units), expressions[channels]) if is_close else expressions[:0])
    return found, weights
