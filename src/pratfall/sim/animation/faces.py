"""Joins the face to the body: what it feels, whom it notices, and how its gaze turns the head."""

import numpy as np

from pratfall.control.reflexes.gestures import ease
from pratfall.control.state import (
    CLUTCH,
    FALL,
    FELL,
    FLINCH,
    LIMP,
    RISE,
    SAID,
    SHIVER,
    STUMBLED,
    UPRIGHT,
    ControlRow,
)
from pratfall.face.expression import express, roll
from pratfall.face.gaze import LEAST_PRIORITY, aim_eyes, aim_head, choose_focus, turned_by
from pratfall.face.shapes import VISEMES
from pratfall.face.state import IDLE, NOBODY, NOISE, PLAYER, SHOVE, FaceRow
from pratfall.maths.arrays import Floats, Ints, Records
from pratfall.maths.kernel import kernel
from pratfall.maths.records import Rows
from pratfall.maths.rotations import Quat, blend, inverse, put_quat, quat, rotate, unrotate
from pratfall.maths.vectors import FORWARD, UP, ZERO, Vec, dot, length, put_vec, smoothstep, unit, vec, yawed
from pratfall.model.figure import Figure
from pratfall.model.humanoid import HEAD, HEAD_BONE, UPPER_CHEST_BONE
from pratfall.model.recording import TICK
from pratfall.sim.core.ragged import RaggedArray
from pratfall.sim.core.state import FAR, ActorRow
from pratfall.sim.core.table import ActorTable

NECK_BONE = HEAD_BONE - 1
NECK_SHARE = 0.45  # of a kinematic head's turn
FAR_EYES = 0.7  # m over the hips
USUAL_EYE = (0.031, 0.04, 0.08)  # m from the head's joint
NOTICING = 5.0  # m within which a player is noticed
IN_VIEW = -0.1  # cosine of the widest angle from straight ahead at which a player is noticed
PLAYER_PRIORITY = 0.4  # of a look at a player
PLAYER_FADING = 0.06  # priority that a look at a player loses each second
THUD_RADIUS = 6.0  # m within which a fall draws looks
THUD_PRIORITY = 0.6  # of a look at a fall
THUD_FADING = 0.15  # priority that a look at a fall loses each second
SHOVER_DISTANCE = 1.5  # m to the point that is looked at, on the side that a shove came from
SHOVE_PRIORITY = 0.45  # of a look back after a shove
SHOVE_FADING = 0.15  # priority that a look back after a shove loses each second
DISTRACTING_ALARM = 0.3  # m, at which a stumbler has no thought for where to look
SETTLING = 2.0  # s at rest before an actor may glance about
LONGEST_WAIT = 6.0  # s: the most that is added at random to the wait for a glance
GLANCE_ASIDE = 1.0  # rad to either side, at most
GLANCE_UP = 0.1  # rad above level, at most
GLANCE_DOWN = 0.55  # rad from the highest glance down to the lowest
GLANCE_DISTANCE = 6.0  # m to the point that is glanced at


class Faces:
    def __init__(self, table: ActorTable) -> None:
        self._table, self.lines = table, RaggedArray(len(VISEMES))  # the visemes of what is being said
        self.players = np.zeros(0, np.int64)  # the slots of those whom the others glance at

    def admit(self, slot: int) -> None:
        row = self._table.rows[slot]
        _begin_face(row["face"], self._table.figures[slot], int(row["control"]["dice"]))

    def forget(self, slot: int) -> None:
        faces = self._table.rows["face"]
        faces[slot]["speech"]["count"], self.players = 0, self.players[self.players != slot]
        _lose_interest(faces, slot)


def _begin_face(face: FaceRow, figure: Figure, dice: int) -> None:
    places, bones = figure.skeleton.rest_positions(), figure.skeleton.humanoid
    face["eye"] = places[bones["leftEye"]] - places[bones["head"]] if "leftEye" in bones else USUAL_EYE
    if (viewpoint := figure.viewpoint) is not None:
        face["eye"][1:] = viewpoint[1:]
    face["dice"], face["blink_in"] = dice // 2 + 1, 0.3 + dice % 1000 / 300
    face["focus"] = face["interests"]["actor"] = NOBODY


@kernel
def head_of(actor: ActorRow) -> tuple[Quat, Quat, Vec]:
    """The chest's rotation, the head's, and the head's joint, as they are shown in the world."""
    place, rotation = vec(actor.shown.hips), quat(actor.shown.rotations[0])
    chest = rotation
    for bone in range(1, HEAD_BONE + 1):
        place = place + rotate(rotation, vec(actor.rig.offsets[bone]))
        rotation = rotation * quat(actor.shown.rotations[bone])
        chest = rotation if bone == UPPER_CHEST_BONE else chest
    return chest, rotation, place


@kernel
def eyes_of(actor: ActorRow) -> tuple[Vec, Vec]:
    """The point between them, and the way that they look."""
    if actor.tier == FAR:  # its pose is not kept up
        return vec(actor.shown.hips) + UP * (FAR_EYES * actor.rig.size), yawed(
            FORWARD, actor.far_motion.heading
        )
    _, head, place = head_of(actor)
    eye, turns = vec(actor.face.eye), actor.face.shown.eyes
    way = rotate(turned_by(turns[0, 0], turns[0, 1]), FORWARD) + rotate(
        turned_by(turns[1, 0], turns[1, 1]), FORWARD
    )
    return place + rotate(head, Vec(0.0, eye.y, eye.z)), rotate(head, unit(way))


@kernel
def draw_attention(
    actors: Rows[ActorRow], kind: int, at: Vec, source: int, radius: float, priority: float, fading: float
) -> None:
    """Of everyone in the radius. Those further off lose interest sooner."""
    for index in range(len(actors)):
        interest = actors[index].face.interests[kind]
        distance = length(vec(actors[index].shown.hips) - at) / radius
        if actors[index].live and actors[index].tier != FAR and index != source and distance < 1.0:
            put_vec(interest.point, at)
            interest.actor, interest.priority, interest.fading = (
                source,
                priority * (1.0 - 0.4 * distance),
                fading,
            )


@kernel
def steer_neck(actor: ActorRow) -> None:
    """For a physical body. A reflex that needs the head keeps it."""
    face, control, neck = actor.face, actor.control, actor.control.parts[HEAD]
    if face.attention > 0.0 and control.mode == UPRIGHT:
        busy = max(control.reflexes[FLINCH].weight, control.reflexes[CLUTCH].weight, 1.0 - control.wits)
        busy = max(busy, smoothstep(control.alarm / DISTRACTING_ALARM))
        share = smoothstep(face.attention) * (1.0 - busy)
        ease(
            neck,
            quat(face.aim) * inverse(quat(actor.pose.rotations[HEAD_BONE])),
            share * (1.0 - 0.5 * control.reflexes[SHIVER].weight),
            1.0,
        )
        put_vec(neck.goal_spin, vec(neck.goal_spin) + Vec(-face.head[1, 1], face.head[0, 1], 0.0) * share)


@kernel
def tick_face(actors: Rows[ActorRow], index: int, lines: Floats, players: Ints) -> None:
    """After the pose has been shown."""
    actor, face, control = actors[index], actors[index].face, actors[index].control
    awake = not (control.injuries.senseless or control.mode == LIMP)
    control.events |= SAID * express(face, lines, _feelings(control), awake)
    if control.events & FELL:
        draw_attention(actors, NOISE, vec(actor.shown.hips), index, THUD_RADIUS, THUD_PRIORITY, THUD_FADING)
    if control.events & STUMBLED and actor.shaken > 0.0 and not control.riding:
        _look_back(actor)
    if len(players):
        _notice_players(actors, index, players)
    _glance_about(actor)
    choose_focus(face)
    looking, to_target = face.focus != NOBODY and awake, ZERO
    if looking or face.attention > 0.0:
        interest = face.interests[max(face.focus, 0)]
        target = vec(interest.point) if interest.actor == NOBODY else eyes_of(actors[interest.actor])[0]
        chest, head, place = head_of(actor)
        aim_head(face, chest, head, target - place, looking)
        if not actor.physical:
            _turn_head(actor)
            chest, head, place = head_of(actor)
        to_target = unrotate(head, target - place)
    aim_eyes(face, to_target, looking)


@kernel
def _turn_head(actor: ActorRow) -> None:
    rotations, share = actor.pose.rotations, smoothstep(actor.face.attention)
    neck = quat(rotations[NECK_BONE])
    whole = blend(neck * quat(rotations[HEAD_BONE]), quat(actor.face.aim), share)
    neck = blend(neck, whole, NECK_SHARE * share)
    for pose in (actor.pose.rotations, actor.shown.rotations):
        put_quat(pose[NECK_BONE], neck)
        put_quat(pose[HEAD_BONE], inverse(neck) * whole)


@kernel
def _look_back(actor: ActorRow) -> None:
    """To where a shove came from."""
    interest = actor.face.interests[SHOVE]
    put_vec(interest.point, eyes_of(actor)[0] - unit(vec(actor.control.toppling)) * SHOVER_DISTANCE)
    interest.priority, interest.fading = SHOVE_PRIORITY, SHOVE_FADING


@kernel
def _glance_about(actor: ActorRow) -> None:
    """Someone who stands at ease, with nothing else to do, looks at something now and then."""
    face, interest = actor.face, actor.face.interests[IDLE]
    if actor.animation.idle.rested < SETTLING or face.speech.count or actor.animation.upper.active:
        interest.priority, face.bored = 0.0, -LONGEST_WAIT * roll(face)
        return
    face.bored += TICK * (face.focus == NOBODY)
    if face.bored > 0.0:
        chest, _, head = head_of(actor)
        way = turned_by(GLANCE_ASIDE * (2.0 * roll(face) - 1.0), GLANCE_UP - GLANCE_DOWN * roll(face) ** 2)
        put_vec(interest.point, head + rotate(chest * way, FORWARD) * GLANCE_DISTANCE)
        interest.priority, interest.fading = 2.0 * LEAST_PRIORITY, LEAST_PRIORITY / (1.0 + 2.5 * roll(face))
        face.bored = -1.0 - LONGEST_WAIT * roll(face)


@kernel
def _notice_players(actors: Rows[ActorRow], index: int, players: Ints) -> None:
    """The nearest in view draws a look, which fades until they have been out of view again."""
    interest, hips = actors[index].face.interests[PLAYER], vec(actors[index].shown.hips)
    ahead, nearest, least = rotate(quat(actors[index].shown.rotations[0]), FORWARD), NOBODY, NOTICING
    for player in players:
        way = vec(actors[player].shown.hips) - hips
        # Whoever is already noticed counts as nearer and more in view, so that attention does not flicker.
        known = 0.5 * (player == interest.actor)
        if player != index and length(way) - known < least and dot(unit(way), ahead) > IN_VIEW - known:
            nearest, least = player, length(way) - known
    if nearest != interest.actor:
        interest.actor, interest.priority, interest.fading = (
            nearest,
            PLAYER_PRIORITY * (nearest != NOBODY),
            PLAYER_FADING,
        )


@kernel
def _feelings(control: ControlRow) -> Vec:
    """Pain, effort and fright."""
    pain = 0.0
    for group in range(len(control.injuries.wounds) * control.injuries.any):
        hurt = control.injuries.wounds[group]
        pain = max(pain, hurt.shock, min(hurt.ache, 1.0) * min(0.4 + hurt.damage, 1.0))
    falling = control.mode == FALL
    pain = max(pain, 0.7 * (falling and control.landed > 0.0))
    effort = max(
        0.9 * (control.mode == RISE),
        0.5 * control.chill,
        control.grip.holding * length(vec(control.felt)) / 4.0,
    )
    fright = max(
        1.0 * (falling and control.landed == 0.0),
        3.0 * control.alarm - 0.3,
        control.fright * (control.startled > 0.0),
    )
    return Vec(pain, min(effort, 1.0), min(fright, 1.0))


def _lose_interest(faces: Records, slot: int) -> None:
    """Nobody looks any longer at someone who has gone."""
    interests = faces["interests"]
    gone = np.nonzero(interests["actor"] == slot)
    interests["priority"][gone], interests["actor"][gone] = 0, NOBODY
