"""Whether a file says how its skeleton rests. An FBX's nodes often hold whatever frame was on the screen."""

import numpy as np
from scipy.spatial import KDTree

from pratfall.formats.gltf.reader import GltfFile
from pratfall.model.poser import Poser, generations

LOPSIDED = 0.01  # share of its height by which a rest pose may miss its own mirror image
DEEPEST = 0.35  # share of its height that a rest pose may measure from front to back
NARROWEST = 0.5  # of its height, from hand to hand: with its arms lower than that, it is only standing idle


def lacks_rest_pose(file: GltfFile) -> bool:
    """With no mesh and no bind pose, its nodes are trusted only in a symmetric T- or A-pose."""
    stage = file.stage
    if file.format != "fbx" or stage.skins or stage.shapes:
        return False
    # Past the root and what hangs from it, which may be cameras and lights.
    if not (levels := generations(np.array([node.parent for node in stage.nodes]))[2:]):
        return False
    with np.errstate(all="ignore"):
        places = np.nan_to_num(Poser(stage).matrices(None)[np.concatenate(levels), :3, 3]).clip(-1e12, 1e12)
    places, sizes = places - places.mean(axis=0), np.ptp(places, axis=0)
    for mirror, (width, depth) in (((-1, 1, 1), sizes[::2]), ((1, 1, -1), sizes[::-2])):
        gap = np.percentile(KDTree(places).query(places * mirror)[0], 75)
        if gap <= LOPSIDED * sizes[1] and depth <= DEEPEST * sizes[1] and width >= NARROWEST * sizes[1]:
            return False
    return True
