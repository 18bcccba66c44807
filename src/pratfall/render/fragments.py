"""Fragments: each surface seen in a pixel, shaded once and weighted by its share of the four samples."""

import numpy as np

from pratfall.maths.arrays import Floats, Ints, Pixels, Records
from pratfall.maths.kernel import kernel
from pratfall.maths.vectors import put_vec
from pratfall.model.solids import srgb_colour
from pratfall.render.camera import Rays
from pratfall.render.raster import sample_point

STAGGER = 0.25
FRAGMENT = np.dtype(
    [
        ("triangle", "i4"),
        *(
            (name, "f4")
            for name in ("x", "y", "share", "depth", "roughness", "sunlit", "undecided", "openness")
        ),
        # `colour` is the surface's own until the fragment is lit. `ray` has a depth of 1.
        *((name, "f4", 3) for name in ("ray", "place", "normal", "colour")),
    ],
    align=True,
)
_STEPS = 4095
_SRGB = np.round(255 * srgb_colour(np.arange(_STEPS + 1) / _STEPS)).astype(np.uint8)


@kernel
def gather(nearest: Ints, top: int, bottom: int, rays: Rays, fragments: Records) -> int:
    """Starts the fragments of some rows of pixels, in order. Returns how many there are."""
    count = 0
    for y in range(top, bottom):
        for x in range(nearest.shape[1] // 2):
            row, column = 2 * y, 2 * x
            seen = (
                nearest[row, column],
                nearest[row, column + 1],
                nearest[row + 1, column],
                nearest[row + 1, column + 1],
            )
            for sample in range(4):
                triangle, across, down, matches = seen[sample], 0.0, 0.0, 0
                if (
                    (sample > 0 and triangle == seen[0])
                    or (sample > 1 and triangle == seen[1])
                    or (sample > 2 and triangle == seen[2])
                ):
                    continue
                for other in range(4):
                    if seen[other] == triangle:
                        point = sample_point(other & 1, other >> 1, STAGGER)
                        across, down, matches = across + point[0], down + point[1], matches + 1
                # The middle of the covered samples is always inside the triangle.
                across, down = x + across * 0.5 / matches, y + down * 0.5 / matches
                fragment = fragments[count]
                fragment.triangle, fragment.share, fragment.x, fragment.y = (
                    triangle,
                    matches / 4,
                    across,
                    down,
                )
                put_vec(fragment.ray, rays.corner + rays.across * across + rays.down * down)
                count += 1
                if matches == 4:
                    break
    return count


@kernel
def _encoded(light: float) -> int:
    return int(_SRGB[int(min(light, 1.0) * _STEPS + 0.5) if light > 0 else 0])


@kernel
def resolve(fragments: Records, pixels: Pixels) -> None:
    red = green = blue = covered = 0.0
    for index in range(len(fragments)):
        fragment = fragments[index]
        colour: Floats = fragment.colour
        share = fragment.share
        red, green, blue = red + colour[0] * share, green + colour[1] * share, blue + colour[2] * share
        covered += share
        if covered == 1:
            y, x = int(fragment.y), int(fragment.x)
            pixels[y, x, 0], pixels[y, x, 1], pixels[y, x, 2] = _encoded(red), _encoded(green), _encoded(blue)
            red = green = blue = covered = 0.0
