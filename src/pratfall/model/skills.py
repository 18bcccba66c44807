"""The three things that a policy may be trained to do."""

from typing import NamedTuple

from pratfall.maths.records import Row
from pratfall.model.falling import FallingActionRow, FallingObservationRow
from pratfall.model.rising import RisingActionRow, RisingObservationRow
from pratfall.model.tracking import ActionRow, ObservationRow


class Skill(NamedTuple):
    observation: type[Row]
    action: type[Row]

    @property
    def ends(self) -> tuple[int, int]:
        """How many inputs and outputs its network has."""
        return self.observation.dtype.itemsize // 4, self.action.dtype.itemsize // 4


SKILLS = {
    "tracking": Skill(ObservationRow, ActionRow),
    "falling": Skill(FallingObservationRow, FallingActionRow),
    "rising": Skill(RisingObservationRow, RisingActionRow),
}
MOST_ACTIONS = max(skill.ends[1] for skill in SKILLS.values())
