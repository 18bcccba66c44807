"""Works out the place, normal and colour of the fragments that show a triangle."""

import math

from pratfall.maths.arrays import Floats, Ints, Records
from pratfall.maths.kernel import kernel
from pratfall.maths.vectors import Vec, cross, dot, mix, put_vec, unit, vec
from pratfall.render.camera import Rays
from pratfall.render.textures import colour_at

SHARPENING = 0.35  # levels; a little under the pixel's size keeps faces crisp without sparkle


@kernel
def times(a: Vec, b: Vec) -> Vec:
    """One colour filtered by another."""
    return Vec(a.x * b.x, a.y * b.y, a.z * b.z)


@kernel
def shade_triangles(
    fragments: Records,
    rays: Rays,
    triangles: Ints,
    positions: Floats,
    normals: Floats,
    uvs: Floats,
    colours: Floats,
    materials: Records,
    levels: Ints,
    texels: Ints,
) -> None:
    pixel_area = dot(rays.across, rays.across)
    for index in range(len(fragments)):
        fragment = fragments[index]
        triangle = fragment.triangle
        if triangle < 0:
            continue
        i, j, k = triangles[triangle, 0], triangles[triangle, 1], triangles[triangle, 2]
        ray, corner = vec(fragment.ray), vec(positions[i])
        first, second, offset = vec(positions[j]) - corner, vec(positions[k]) - corner, rays.eye - corner
        face, swept = cross(first, second), cross(offset, ray)
        inverse = -1 / dot(face, ray)
        q, r, depth = dot(second, swept) * inverse, -dot(first, swept) * inverse, dot(offset, face) * inverse
        p = 1 - q - r
        material = materials[triangles[triangle, 3]]
        normal = unit(vec(normals[i]) * p + vec(normals[j]) * q + vec(normals[k]) * r)
        if material.double_sided and dot(normal, face) * inverse < 0:
            normal = -normal
        colour = times(vec(material.colour), vec(colours[i]) * p + vec(colours[j]) * q + vec(colours[k]) * r)
        if material.first_level >= 0:
            u1, v1, u2, v2 = (
                uvs[j, 0] - uvs[i, 0],
                uvs[j, 1] - uvs[i, 1],
                uvs[k, 0] - uvs[i, 0],
                uvs[k, 1] - uvs[i, 1],
            )
            u, v = uvs[i, 0] + u1 * q + u2 * r, uvs[i, 1] + v1 * q + v2 * r
            covered = abs((u1 * v2 - u2 * v1) * inverse) * material.texel_count * pixel_area * depth * depth
            level = 0.5 * math.log2(covered) - SHARPENING if covered > 1 else 0.0
            level = min(material.first_level + max(level, 0.0), 1.0 * material.last_level)
            fine = int(level)
            texture = colour_at(texels, levels[fine, 0], levels[fine, 1], levels[fine, 2], u, v)
            if level > fine:
                coarse = colour_at(
                    texels, levels[fine + 1, 0], levels[fine + 1, 1], levels[fine + 1, 2], u, v
                )
                texture = mix(texture, coarse, level - fine)
            colour = times(colour, texture)
        fragment.depth, fragment.roughness = depth, material.roughness
        put_vec(fragment.place, rays.eye + ray * depth)
        put_vec(fragment.normal, normal)
        put_vec(fragment.colour, colour)
