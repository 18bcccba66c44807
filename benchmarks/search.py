"""The matcher's search beside scipy's cKDTree, and how building a database grows with its clips.

    python benchmarks/search.py [DATABASE]

The frames are a database's own, repeated at other speeds and sizes. The queries are those that an actor made
on the course of course.py. Every answer is checked against brute force.
"""

import math
import sys
from dataclasses import replace
from time import perf_counter
from timeit import repeat

import numpy as np
from course import COURSE
from scipy.spatial import cKDTree

import pratfall as pf
from pratfall.motion.database import build_database
from pratfall.motion.frames import FEATURE_COUNT, FEATURE_GROUPS, FIRST_HEADING
from pratfall.motion.gait.clips import gait_clips
from pratfall.motion.matching import SEARCH_TICKS, _ask
from pratfall.motion.search import LABEL_SHIFT, build_index, nearest

SIZES = (160_000, 1_500_000)
VARIATION = 0.08  # of each group of features, from one copy to the next


def real_queries(motion: str | None) -> tuple[np.ndarray, np.ndarray]:
    """The database's features, and an actor's queries while it moves."""
    queries = []
    with pf.World(motion=motion) as world:
        actor, motions = world.spawn(pf.person(1), tier="mid"), world._sim.clips.database.motions
        for seconds, speed, travel, facing in COURSE:
            way = math.radians(travel)
            actor.move((speed * math.sin(way), 0, speed * math.cos(way)), facing=math.radians(facing))
            for _ in range(seconds * 60 // SEARCH_TICKS):
                world.run(SEARCH_TICKS / 60)
                row, query = actor._row(), np.empty(FEATURE_COUNT, np.float32)
                _ask(
                    row["animation"],
                    row["rig"],
                    motions.scales,
                    motions.frames[int(row["animation"]["frame"])],
                    query,
                )
                queries += [query] if actor.pick.reason != "resting" else []
    return np.array(motions.frames["features"]), np.array(queries)


def grown(features: np.ndarray, count: int) -> np.ndarray:
    random, copies = np.random.default_rng(0), []
    for _ in range(math.ceil(count / len(features))):
        copies.append(features.copy())
        for group in FEATURE_GROUPS[:-1]:
            copies[-1][:, group] *= random.normal(1, VARIATION)
        copies[-1][:, :FIRST_HEADING] += random.normal(0, VARIATION, FIRST_HEADING)
    return np.concatenate(copies)[:count]


def compare(features: np.ndarray, queries: np.ndarray) -> str:
    index, tree = (
        build_index(features, np.arange(len(features)), np.zeros(len(features), int)),
        cKDTree(features),
    )
    free = np.zeros(LABEL_SHIFT, np.float32)
    nearest(index, queries[0], free, free, math.inf, (0, 0))
    began = perf_counter()
    costs = [nearest(index, query, free, free, math.inf, (0, 0))[1] for query in queries]
    ours, began = perf_counter() - began, perf_counter()
    for query in queries:
        tree.query(query)
    theirs, wide = perf_counter() - began, features.astype(float)
    norms = (wide**2).sum(1)
    least = [(norms - 2 * wide @ query).min() + query @ query for query in queries.astype(float)]
    right = np.isclose(costs, least, rtol=1e-4, atol=1e-5).sum()
    each = 1e6 / len(queries)
    times = f"{ours * each:.0f} µs against {theirs * each:.0f} µs, {theirs / ours:.1f} times"
    return f"{len(features):,} frames: {times}; {right} of {len(queries)} are brute force's answer"


def building_time(copies: int) -> float:
    """The best of three, so that loading kernels is not counted."""
    clips = [replace(clip, name=f"{clip.name} {copy}") for copy in range(copies) for clip in gait_clips()]
    return min(repeat(lambda: build_database(clips), number=1, repeat=3))


if __name__ == "__main__":
    own, asked = real_queries(next(iter(sys.argv[1:]), None))
    for size in SIZES:
        print(compare(grown(own, size), asked), flush=True)
    print(f"building ten times the clips takes {building_time(10) / building_time(1):.1f} times as long")
