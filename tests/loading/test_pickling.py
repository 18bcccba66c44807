import multiprocessing
import pickle
from concurrent.futures import ProcessPoolExecutor

from avatars import avatar
from makers import mmd_bone, pmx, rigged, saved, strand
from outcomes import outcome
from piles import pile

import pratfall as pf


def test_every_kind_of_loaded_character_works_in_another_process(tmp_path, man):
    corners = [((x, y, 0), 0, 0, 1) for x, y in ((0, 5), (4, 5), (0, 12))]
    pf.load(rigged(tmp_path / "plain.glb")).save(tmp_path / "ours.glb")
    man.save(tmp_path / "person.glb", lods=[2], clips=False)
    files = [
        *(tmp_path / name for name in ("plain.glb", "ours.glb", "person.glb")),
        avatar(tmp_path / "avatar.vrm"),
        rigged(tmp_path / "worm.glb", strand(4)),
        pile(tmp_path / "doll.glb"),
        saved(tmp_path / "m.pmx", pmx([mmd_bone("a", (0, 9, 0))], corners, [(0, 1, 2)])),
    ]
    moved = saved(tmp_path / "moved.toml", '[parents]\n"mixamorig:Neck" = "mixamorig:Spine"')
    cast = [*map(pf.load, files), pf.load(files[0], profile=moved), pf.load(files[5], loose_parts="merge")]
    assert pickle.loads(pickle.dumps(cast[1])).motions.keys() == cast[1].motions.keys() != set()
    for file in files:
        file.unlink()
    outs = [tmp_path / f"out{k}.glb" for k in range(len(cast))]
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        theirs = list(pool.map(outcome, cast, outs))
    assert theirs == list(map(outcome, cast, outs))
