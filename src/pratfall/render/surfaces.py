"""Works out the depth, normal and colour of the fragments that show a triangle."""

import math

import numpy as np

from pratfall.maths.arrays import Floats, Record
from pratfall.maths.kernel import kernel
from pratfall.maths.vectors import ZERO, Vec, cross, dot, mix, vec
from pratfall.render.camera import Rays, ray_at
from pratfall.render.fragments import store
from pratfall.render.geometry import Surfaces
from pratfall.render.textures import colour_at

SHARPENING = 0.5  # levels; a little under the pixel's size keeps faces crisp without sparkle


@kernel
def times(a: Vec, b: Vec) -> Vec:
    """One colour filtered by another."""
    return Vec(a.x * b.x, a.y * b.y, a.z * b.z)


@kernel
def shade_triangles(
    batch: Record, rays: Rays, surfaces: Surfaces, positions: Floats, normals: Floats
) -> None:
    """Normals are left at whatever length blending gives them."""
    triangles, uvs, colours, materials, levels, texels = surfaces
    pixel_area, known, distance, inward = dot(rays.across, rays.across), -1, 0.0, False
    face = to_q = to_r = ZERO
    for index in range(batch.count):
        if batch.triangle[index] < 0:
            continue
        triangle = np.uint32(batch.triangle[index])
        i, j, k = triangles[triangle, 0], triangles[triangle, 1], triangles[triangle, 2]
        material = materials[triangles[triangle, 3]]
        if triangle != known:
            corner, known = vec(positions[i]), batch.triangle[index]
            first, second, offset = vec(positions[j]) - corner, vec(positions[k]) - corner, corner - rays.eye
            face, to_q, to_r = cross(first, second), cross(second, offset), cross(offset, first)
            distance = dot(offset, face)
            inward = material.double_sided and dot(vec(normals[i]), face) * distance > 0
        ray = ray_at(rays, batch.x[index], batch.y[index])
        inverse = 1 / dot(face, ray)
        q, r, depth = dot(to_q, ray) * inverse, dot(to_r, ray) * inverse, distance * inverse
        p = 1 - q - r
        normal = vec(normals[i]) * p + vec(normals[j]) * q + vec(normals[k]) * r
        colour = vec(colours[i]) * p + vec(colours[j]) * q + vec(colours[k]) * r
        if material.first_level >= 0:
            u1, v1 = uvs[j, 0] - uvs[i, 0], uvs[j, 1] - uvs[i, 1]
            u2, v2 = uvs[k, 0] - uvs[i, 0], uvs[k, 1] - uvs[i, 1]
            u, v = uvs[i, 0] + u1 * q + u2 * r, uvs[i, 1] + v1 * q + v2 * r
            covered = abs((u1 * v2 - u2 * v1) * inverse) * material.texel_count * pixel_area * depth * depth
            level = max(0.5 * math.log2(np.float32(covered)) - SHARPENING, 0.0) if covered > 1 else 0.0
            level = min(material.first_level + level, 1.0 * material.last_level)
            # Two levels are blended only around the step from one to the next.
            fine = int(level)
            blend, texture = min(max(3 * (level - fine) - 1, 0.0), 1.0), ZERO
            for row in range(fine + (blend == 1), fine + 1 + (blend > 0)):
                found = colour_at(texels, levels, row, material, u, v)
                texture = mix(texture, found, 1.0 if row == fine else blend)
            colour = times(colour, texture)
        batch.depth[index], batch.roughness[index] = depth, material.roughness
        store(batch.normal, index, -normal if inward else normal)
        store(batch.colour, index, colour)
