"""The half that is yours to write: a walking cycle on level ground, carried along with the real body."""

import math

import numpy as np

from .character import FEET, HIPS, KNEES
from .maths import (
    FLAT,
    GRAVITY,
    LEFT,
    TICK,
    UP,
    between,
    capped,
    clamp,
    cross,
    exp,
    length,
    rotate,
    smoothstep,
    unit,
    wrapped,
)
from .policy import VECTORS

TURN_RATE = 0.6  # rad/s at most
PUNCTUALITY = 1.5  # 1/s at which the clip regains its time


class Reference:
    """Its fields are those in the page's table. Set `wanted_heading` to steer."""

    playing = turn_rate = early = 0.0
    floors = urges = future_turn_rates = np.zeros(2)

    def __init__(self, rig, cycle, time):
        """For a body that is in the cycle's pose at `time`, over the origin."""
        self.rig, self.cycle, self.time, clip = rig, cycle, time, cycle.at(time)
        self.heading = self.wanted_heading = self.rise = self.rise_rate = self.alarm = self.climb = 0.0
        self.load, self.lead, self.stray = 1.0, np.zeros(3), np.zeros(3)
        self.planted, self.clocks, self.progress = clip.down, np.full(2, 0.2), np.zeros(2)
        self.shifts, self.offsets, self.lifted = np.zeros((3, 2, 3))
        self.ankles, self.posed = clip.ankles, exp(clip.turns)

    def follow(self, body, actions):
        """One tick."""
        rig, cycle = self.rig, self.cycle
        borne = 1 + (body.velocity[1] - self.climb) / (GRAVITY * TICK)
        self.load, self.climb = (self.load + clamp(borne, 0, 1)) / 2, body.velocity[1]
        self.heading += clamp(
            wrapped(self.wanted_heading - self.heading), -TURN_RATE * TICK, TURN_RATE * TICK
        )
        self.rate = min(actions.hurry * math.exp(-PUNCTUALITY * self.early), 2.6)
        self.early, facing = self.early + (self.rate - 1) * TICK, exp(UP * self.heading)
        before, self.time = cycle.at(self.time), self.time + self.rate * TICK
        clip, self.root = cycle.at(self.time), (body.centre + body.velocity * TICK) * FLAT
        self.velocity, self.acceleration = facing @ clip.velocity, facing @ clip.acceleration
        self.intent_velocity = self.wanted_velocity = facing[:, 2] * cycle.speed
        self.intent_heading = self.heading
        self.lead = capped(self.lead + (self.intent_velocity - body.velocity) * FLAT * TICK, 0.15 * rig.size)

        future = [cycle.at(self.time + frames * TICK * rig.slowness) for frames in (8, 20)]
        self.future_pelvis = np.array([each.turns[0] for each in future])
        self.future_heights = np.array([each.hips[1] for each in future]) / rig.size
        self.future_velocities = np.array([each.velocity for each in future]) / rig.slowness
        self.future_ankles = np.array([each.ankles for each in future]) / rig.size

        self.goals = exp(clip.turns)
        self.goals[0] = facing @ self.goals[0]
        self.goal_spins, self.posed = between(self.posed, self.goals) / TICK, self.goals.copy()
        self.clip_ankles, self.feet = self.root + clip.ankles @ facing.T, facing @ exp(clip.feet)
        self._place_feet(body, clip, facing, actions)
        self._place_hips(body, clip, actions)
        rolling = (clip.ankles - before.ankles) @ facing.T / TICK + self.velocity * FLAT
        self._aim_legs(body, clip.knee_axes @ facing.T, rolling, (clip.feet - before.feet) @ facing.T / TICK)
        self.stray = (
            self.supports @ (self.clip_ankles - body.positions[FEET]) * FLAT / max(self.supports.sum(), 1)
        )
        upset = length(self.stray + (body.velocity - self.velocity) * FLAT * rig.fall_time)[0] / rig.size
        self.alarm = max(min(upset - 0.12, 0.4), self.alarm * (1 - 2 * TICK))
        self.unrest = upset + self.alarm + cycle.speed

    def _place_feet(self, body, clip, facing, actions):
        rig, changed, self.planted = self.rig, clip.down != self.planted, clip.down
        self.lifted[changed], self.until = self.offsets[changed], clip.until / rig.slowness
        self.clocks = self.clocks * ~changed + TICK / rig.slowness
        self.clocks[self.planted & (self.clocks < 0.04) & ~body.touching] = 0
        self.progress, step = self.progress * ~changed, self.rate * TICK
        self.progress += (1 - self.progress) * step / (clip.until + step)
        ready = smoothstep(self.clocks / 0.075) * self.planted
        shares = ready * (1 - ready[::-1] * (1 - smoothstep(self.until / 0.12))) + 1e-6 * self.planted.all()
        self.supports = shares / max(shares.max(), 1e-9)

        # A free foot lands further the way that the body is drifting, and where the policy says.
        catch = (body.velocity - self.velocity) * FLAT * (0.2 * rig.slowness) + 0.25 * self.stray
        self.shifts += 0.4 * (
            capped(catch, 0.65 * rig.size) + actions.steps @ facing.T * rig.size - self.shifts
        )
        gaining = (body.velocity / self.rate - self.velocity) * FLAT
        self.landings = self.root + clip.landings @ facing.T + np.outer(clip.until * ~self.planted, gaining)
        progress = self.progress[:, None]
        free = self.lifted + (self.shifts * FLAT - self.lifted) * smoothstep(progress)
        free += self.shifts * UP * np.sin(math.pi * progress)
        lowest = (self.feet[:, 1] @ rig.sole.T).min(1) + self.clip_ankles[:, 1]
        clearance = (
            0.03 * rig.size * smoothstep(self.progress / 0.12) * smoothstep((1 - self.progress) / 0.35)
        )
        free[:, 1] = np.maximum(free[:, 1], clearance - lowest)
        apart = (self.clip_ankles + free - body.positions[FEET[::-1]]) @ facing * VECTORS
        passing = 1 - smoothstep((np.abs(apart[:, 2]) - rig.toe + rig.heel) / (0.1 * rig.size))
        room = np.maximum(2 * (rig.half_width - rig.aside) + 0.04 * rig.size - apart[:, 0], 0)
        free += np.outer(room * passing * smoothstep(self.progress / 0.2) * VECTORS[:, 0], facing[:, 0])

        # A planted foot stays where the real one is, and rolls on its heel or its toe as the clip's does.
        pivots = rig.sole[np.where(self.feet[:, 1, 2] > 0, 0, 2)]
        real = body.positions[FEET] + rotate(body.rotations[FEET] - self.feet, pivots)
        held = (self.ankles + (real - self.ankles) * body.footing[:, None] - self.clip_ankles) * FLAT
        held[:, 1] = (self.offsets[:, 1] - lowest) / 2
        self.offsets = np.where(self.planted[:, None], held, free)
        self.foot_velocities = (self.clip_ankles + self.offsets - self.ankles) / TICK
        self.ankles = self.clip_ankles + self.offsets

    def _place_hips(self, body, clip, actions):
        """They sink until each leg can reach its foot."""
        rig, longest = self.rig, 0.9993 * (self.rig.thigh + self.rig.shin)
        self.hips = (body.positions[0] + body.velocities[0] * TICK) * FLAT + clip.hips * UP
        legs = self.ankles - self.hips - (rig.origins[HIPS] - rig.origins[0]) @ self.goals[0].T
        reaches = longest + self.supports * (clip.reaches - longest)
        rises = legs[:, 1] + np.sqrt(np.maximum(reaches**2 - legs[:, 0] ** 2 - legs[:, 2] ** 2, 0))
        wanted = (clamp(rises.min() / rig.size, -0.08, 0.05) - actions.crouch) * rig.size
        change = 0.2 * (wanted - self.rise)
        self.rise, self.rise_rate = self.rise + change, 0.6 * self.rise_rate + 0.4 * change / TICK
        self.hips[1] += self.rise

    def _aim_legs(self, body, knee_axes, rolling, foot_spins):
        """A leg that bears weight is solved from the posed pelvis, and a free one from the real pelvis."""
        rig, pelvis = self.rig, body.rotations[0]
        bearing = self.supports * (1 - smoothstep((body.gaps.min(1) / rig.size - 0.008) / 0.02))
        self.firmness = np.ones(16)
        self.firmness[KNEES], self.firmness[FEET] = 1 - 0.25 * bearing, 1 - 0.67 * bearing
        above = exp(np.outer(0.45 + 0.95 * bearing, between(pelvis, self.goals[0]))) @ pelvis
        real = body.positions[0] + body.velocities[0] * TICK
        legs = self.ankles - real - np.outer(bearing, self.hips - real)
        legs -= rotate(above, rig.origins[HIPS] - rig.origins[0])

        span = np.minimum(length(legs), 0.9993 * (rig.thigh + rig.shin))
        bends = np.arccos(clamp((span**2 - rig.thigh**2 - rig.shin**2) / (2 * rig.thigh * rig.shin), -1, 1))
        forward = unit(cross(legs, knee_axes))
        straight = np.stack([cross(-unit(legs), forward), -unit(legs), forward], -1)
        thighs = straight @ exp(
            -LEFT * np.arctan2(rig.shin * np.sin(bends), rig.thigh + rig.shin * np.cos(bends))
        )
        self.goals[HIPS], self.goals[KNEES] = above.mT @ thighs, exp(LEFT * bends)
        self.goals[FEET] = (thighs @ self.goals[KNEES]).mT @ self.feet

        # These goals jump when a foot lands off its mark, so their spins come from velocities.
        velocities = np.where(self.planted[:, None], rolling, self.foot_velocities)
        velocities -= body.velocity * FLAT + UP * (self.velocity[1] + self.rise_rate)
        swing = capped(cross(legs, velocities) / length(legs) ** 2, 14)
        swing -= rotate(body.rotations[HIPS], self.goal_spins[KNEES]) / 2
        self.goal_spins[HIPS] = (swing - self.goal_spins[0]) @ pelvis
        self.goal_spins[FEET] = rotate(body.rotations[KNEES].mT, foot_spins - swing) - self.goal_spins[KNEES]
