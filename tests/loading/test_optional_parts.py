import pytest
from makers import edited, rigged

import pratfall as pf


def test_a_model_loads_without_a_damaged_animation_or_level_of_detail(tmp_path):
    def damage(document):
        document["animations"] = [
            {"samplers": [], "channels": [{"sampler": 3, "target": {"node": 0, "path": "scale"}}]}
        ]
        document["nodes"][-1]["extensions"] = {"MSFT_lod": {"ids": [999]}}

    file = edited(rigged(tmp_path / "m.glb"), tmp_path / "m.glb", damage)
    for warnings in (pf.load(file).warnings, pf.inspect_file(file)["warnings"]):
        levels, animation = warnings
        assert "levels of detail" in levels and "animations[0].channels[0].sampler is 3" in animation
    with pytest.raises(pf.PratfallError, match="sampler is 3"):
        pf.load_motion(file)
