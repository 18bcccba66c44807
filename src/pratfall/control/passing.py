"""Takes a swinging foot round the other leg."""

from pratfall.control.gains import Gains
from pratfall.control.state import ControlRow
from pratfall.maths.kernel import kernel
from pratfall.maths.vectors import Vec, mix, smoothstep, vec, yawed
from pratfall.model.humanoid import SEGMENTS_A_LIMB, THIGH
from pratfall.rigging.rig import RigRow


@kernel
def detour(
    control: ControlRow, rig: RigRow, heading: float, side: int, ankle: Vec, way: float, gains: Gains
) -> Vec:
    """What keeps a foot on its own side until it is clear of the standing shin, and only then lets it cross.

    It may cross in front if `way` is 1, and behind if it is -1.
    """
    knee, outwards = THIGH + (1 - side) * SEGMENTS_A_LIMB + 1, 1 - 2 * side
    shin = mix(vec(control.parts[knee + 1].position), vec(control.parts[knee].position), gains.passing_height)
    apart = yawed(ankle - shin, -heading) / rig.size
    clear = smoothstep(way * apart.z / gains.crossing_gap)
    least = gains.passing_width - (gains.passing_width + gains.widest_crossing) * clear**2
    return yawed(Vec(outwards * max(least - outwards * apart.x, 0.0) * rig.size, 0.0, 0.0), heading)
