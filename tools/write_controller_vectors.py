"""Writes docs/controller.vectors.json: moments of a real walk, and what the engine's kernels make of them."""

import hashlib
import json
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from write_tables import ROOT, text_of

import pratfall as pf
from pratfall.control.actions import EASINGS, correct_goals, decide, ease_actions
from pratfall.control.muscles import aim_motors
from pratfall.control.sensing import sense
from pratfall.control.tracking import _carry_weight
from pratfall.maths import quaternions
from pratfall.maths.inference import infer_all
from pratfall.model.tracking import ACTION_COUNT, HORIZONS, OBSERVATION_COUNT
from pratfall.motion.playback import rate_of
from pratfall.sim.ragdolls.policy import OUR_POLICIES, observe_actor

FILE, VERSION, PERSON = ROOT / "docs/controller.vectors.json", 1, 7
# The ground's rise along X and Z, the velocity asked for, a push in N·s after 2 s, and the tick that is kept.
MOMENTS = {
    "standing": ((0, 0), (0, 0, 0), None, 150),
    "walking": ((0, 0), (0.5, 0, 1.2), None, 165),
    "turning into a run": ((0, 0), (-3, 0, -1), None, 50),
    "shoved": ((0, 0), (0, 0, 0), (70, 0, -40), 140),
    "on a slope": ((0.06, 0.15), (0.3, 0, 1), None, 200),
}
# The fields of the reference that the engine keeps just as they are, and where.
KEPT = {
    "heading": "animation.heading",
    "root": "animation.position",
    "hips": "animation.pose.hips",
    "velocity": "animation.velocity",
    "acceleration": "animation.acceleration",
    "rise_rate": "control.tracking.rise_rate",
    "intent_velocity": "animation.intent.velocity",
    "intent_heading": "animation.intent.heading",
    "wanted_velocity": "animation.intent.wanted_velocity",
    "wanted_heading": "animation.intent.wanted_heading",
    "goals": "control.parts.goal",
    "goal_spins": "control.parts.goal_spin",
    "firmness": "control.parts.firmness",
    "playing": "animation.whole.active",
    "load": "control.load",
    "alarm": "control.alarm",
    "stray": "control.stray",
    "ankles": "animation.feet.ankle",
    "clip_ankles": "animation.feet.animated_ankle",
    "planted": "animation.feet.planted",
    "until": "animation.feet.until",
    "progress": "animation.feet.progress",
    "supports": "animation.feet.support",
    "clocks": "animation.feet.clock",
    "urges": "control.tracking.urges",
    "shifts": "control.tracking.shifts",
}
FLAT = (1, 0, 1)


@contextmanager
def staged(slope: list[float]) -> Iterator[tuple[pf.World, pf.Actor]]:
    with pf.World(ground=None) as world:
        world.add_plane((0, 0, 0), (-slope[0], 1, -slope[1]))
        actor = world.spawn(pf.person(PERSON))
        world.step()
        yield world, actor


def field(rows: np.ndarray, path: str) -> np.ndarray:
    for name in path.split("."):
        rows = rows[name]
    return rows


def plain(values: dict[str, Any]) -> dict[str, Any]:
    arrays = {name: np.asarray(each) for name, each in values.items()}
    return {
        name: (each if each.dtype == bool else each.astype(float).round(6) + 0.0).tolist()
        for name, each in arrays.items()
    }


def recorded(slope: Any, velocity: Any, push: Any, ticks: int) -> dict[str, Any]:
    with staged(slope) as (world, actor):
        actor.move(velocity)
        for tick in range(ticks):
            if push and tick == 120:
                actor.push(push)
            world.step()
        sim = world._sim
        row, motions = sim.table.rows[0], sim.table.surroundings.motions
        control, animation, feet = row["control"], row["animation"], row["animation"]["feet"]
        now = int(animation["frame"])
        future = motions.frames[now + np.minimum(HORIZONS, motions.frames["remaining"][now])]
        landings = feet["landing"] + feet["foothold"]
        landings[:, 1] = feet["landing_floor"]
        reference = {name: field(sim.table.rows, path)[0] for name, path in KEPT.items()} | {
            "lead": (animation["intent"]["position"] - animation["position"]) * FLAT,
            "turn_rate": motions.frames["turn_rate"][now],
            "rate": rate_of(animation, row["rig"]) * row["rig"]["slowness"],
            "unrest": control["upset"]
            + control["alarm"]
            + np.linalg.norm(control["tracking"]["expected_velocity"]),
            "floors": feet["floor"][:, 1],
            "landings": landings,
            "future_pelvis": quaternions.to_rotation_vector(future["rotations"][:, 0]),
            "future_heights": future["hips"][:, 1],
            "future_velocities": future["velocity"],
            "future_turn_rates": future["turn_rate"],
            "future_ankles": future["features"][:, :6].reshape(2, 2, 3) / motions.scales[0],
        }
        reference["planted"] = reference["planted"].astype(bool)
        parts = control["parts"]
        bodies = {name: parts[name[:-1]] for name in ("positions", "rotations", "spins")}
        case = plain({"slope": slope, "eased": control["actions"]}) | {
            "bodies": plain(bodies | {"velocities": parts["velocity"]}),
            "reference": plain(reference),
        }
        live = np.zeros(OBSERVATION_COUNT, np.float32)
        observe_actor(row, sim.table.surroundings, live)
    case["expected"] = answers(case)
    assert np.allclose(case["expected"]["observation"], live, atol=1e-3), "the case lacks one of its inputs"
    return case


def answers(case: dict[str, Any]) -> dict[str, Any]:
    """The engine's own results, from nothing but the case's inputs."""
    given, bodies = (
        {name: np.array(each) for name, each in case[key].items()} for key in ("reference", "bodies")
    )
    with staged(case["slope"]) as (world, _):
        sim = world._sim
        rows, shared = sim.table.rows[:1].copy(), sim.table.surroundings
        row = rows[0]
        control, animation, rig = row["control"], row["animation"], row["rig"]
        poses = np.hstack([bodies["positions"], bodies["rotations"]], dtype="f4")
        velocities = np.hstack([bodies["velocities"], bodies["spins"]], dtype="f4")
        sense(control, rig, shared.terrain, poses, velocities)
        frames = _refer(rows, given, shared.motions)
        control["actions"] = case["eased"]

        observation, outputs = np.zeros((1, OBSERVATION_COUNT), "f4"), np.zeros((1, ACTION_COUNT), "f4")
        observe_actor(row, shared._replace(motions=shared.motions._replace(frames=frames)), observation[0])
        infer_all(sim.networks.tracking, observation, outputs)
        decide(control, outputs[0])
        ease_actions(control, EASINGS, 1.0)
        _carry_weight(control, animation, rig)
        correct_goals(control, 1.0)
        targets, strengths = np.zeros((15, 4), "f4"), np.zeros(15, "f4")
        aim_motors(control, rig, targets, strengths)
    parts = control["parts"]
    results = {"observation": observation[0], "decision": control["decided"], "eased": control["actions"]}
    joints = {"corrections": parts["correction"], "firmness": parts["firmness"], "carrying": parts["torque"]}
    return plain(results | joints | {"targets": targets})


def _refer(rows: np.ndarray, given: dict[str, np.ndarray], motions: Any) -> np.ndarray:
    """Puts the reference into the row, and returns the frames of a clip with its future."""
    for name, path in KEPT.items():
        field(rows, path)[0] = given[name]
    control, animation = rows[0]["control"], rows[0]["animation"]
    parts, feet = control["parts"], animation["feet"]
    parts["posed"][0], parts["posed_spin"][0] = given["goals"][0], given["goal_spins"][0]
    control["upset"], control["tracking"]["expected_velocity"] = given["unrest"] - given["alarm"], 0
    animation["intent"]["position"] = given["root"] + given["lead"]
    animation["frame"], animation["pace"], animation["hurry"], animation["haste"] = 0, 1, given["rate"], 0
    feet["floor"][:, 1], feet["foothold"] = given["floors"], 0
    feet["landing"], feet["landing_floor"] = given["landings"], given["landings"][:, 1]
    frames, ahead = np.zeros(HORIZONS[-1] + 1, motions.frames.dtype), list(HORIZONS)
    frames["remaining"][0], frames["turn_rate"][0] = HORIZONS[-1], given["turn_rate"]
    frames["rotations"][ahead, 0] = quaternions.from_rotation_vector(given["future_pelvis"])
    frames["hips"][ahead, 1], frames["velocity"][ahead] = given["future_heights"], given["future_velocities"]
    frames["turn_rate"][ahead] = given["future_turn_rates"]
    frames["features"][ahead, :6] = given["future_ankles"].reshape(2, 6) * motions.scales[0]
    return frames


def policy_hash() -> str:
    return hashlib.sha256((OUR_POLICIES / "tracking.safetensors").read_bytes()).hexdigest()


def ragdoll() -> dict[str, Any]:
    """As a GLB has it."""
    with tempfile.TemporaryDirectory() as folder:
        pf.person(PERSON).save(file := Path(folder) / "person.glb", lods=[2], clips=False)
        data = file.read_bytes()
    gltf = json.loads(data[20 : 20 + int.from_bytes(data[12:16], "little")])
    return gltf["skins"][0]["extras"]["pratfall"]["character"]["ragdoll"]


if __name__ == "__main__":
    cases = {name: recorded(*moment) for name, moment in MOMENTS.items()}
    vectors = {"version": VERSION, "policy_sha256": policy_hash(), "ragdoll": ragdoll(), "cases": cases}
    FILE.write_text(text_of(vectors, 4) + "\n", "utf-8")
