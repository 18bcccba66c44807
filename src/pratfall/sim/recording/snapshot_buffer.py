"""The receiving end of a stream of snapshots: deltas, late arrivals, and the moments in between."""

from bisect import bisect_right

import numpy as np

from pratfall.errors import PratfallError, checked_number
from pratfall.formats.snapshot import Tables, header_of, same_ids, same_rows
from pratfall.maths import quaternions
from pratfall.maths.arrays import Floats
from pratfall.sim.recording.snapshot import Snapshot


class SnapshotBuffer:
    """A client's recent snapshots, between which it interpolates.

    It keeps those of the last `seconds`, which must cover the age of a delta's base.
    """

    def __init__(self, seconds: float = 2.0) -> None:
        self._seconds, self._kept = checked_number("seconds", seconds, 0), dict[float, Snapshot]()

    @property
    def latest(self) -> Snapshot | None:
        """The newest snapshot. Acknowledge it to the sender, as the base of the next delta."""
        return self._kept[max(self._kept)] if self._kept else None

    def receive(self, data: bytes) -> Snapshot:
        """Add a snapshot's bytes, in any order. If they are refused, the buffer is unchanged."""
        snapshot = Snapshot.from_bytes(data, base=self._kept.get(header_of(data).base_time))
        self._kept[snapshot.time] = snapshot
        times = sorted(self._kept)
        for time in times[: max(bisect_right(times, times[-1] - self._seconds) - 1, 0)]:
            del self._kept[time]
        return snapshot

    def at(self, time: float) -> Snapshot:
        """Interpolate between the two snapshots around this time.

        Before the first or after the last, it gives that one.
        """
        time, times = checked_number("time", time), sorted(self._kept)
        if not times:
            raise PratfallError("no snapshot has been received yet")
        after = bisect_right(times, time)
        if after in (0, len(times)) or times[after - 1] == time:
            return self._kept[times[max(after - 1, 0)]]
        return _between(self._kept[times[after - 1]], self._kept[times[after]], time)


def _between(start: Snapshot, end: Snapshot, time: float) -> Snapshot:
    """It has the start's actors, tiers and states. What the end lacks stays as it was."""
    share, shift = (time - start.time) / (end.time - start.time), np.subtract(end.anchor, start.anchor)
    now, then = Tables(*(table.copy() for table in start._tables)), end._tables
    for ours, theirs in ((now.actors, then.actors), (now.vehicles, then.vehicles)):
        own, other = same_ids(ours["id"], theirs["id"])
        ours["transform"][own] = _blended(ours["transform"][own], theirs["transform"][other], share, shift)
    pairs = own, other = same_ids(now.actors["id"], then.actors["id"])
    loops, change = now.actors["loop"], then.actors["loop"][other] - now.actors["loop"][own]
    change[:, 1] = (change[:, 1] + 0.1) % 1 - 0.1  # a phase only goes on, but for rounding
    looping = (loops[own, 2] > 0) & (then.actors["loop"][other, 2] > 0)
    loops[own[looping]] += change[looping] * share
    loops[:, 1] %= 1
    _, own, other = np.intersect1d(_bone_keys(now), _bone_keys(then), return_indices=True)
    now.bones["transform"][own] = _blended(
        now.bones["transform"][own], then.bones["transform"][other], share, 0
    )
    own, other = same_rows(pairs, now.actors["weights"], then.actors["weights"])
    now.weights["weight"][own] += (then.weights["weight"][other] - now.weights["weight"][own]) * share
    return Snapshot(time, start.anchor, now)


def _bone_keys(tables: Tables) -> Floats:
    owners = np.repeat(tables.actors["id"].astype(np.int64), tables.actors["bones"])
    return np.asarray((owners << 32) + tables.bones["bone"])


def _blended(start: Floats, end: Floats, share: float, shift: Floats | float) -> Floats:
    places = start[:, :3] + (end[:, :3] + shift - start[:, :3]) * share
    return np.hstack([places, quaternions.slerp(start[:, 3:], end[:, 3:], share)])
