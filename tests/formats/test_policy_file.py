import json

import numpy as np
import onnx
import onnxruntime
import pytest
import safetensors.numpy
from hypothesis import given
from hypothesis import strategies as st
from makers import outputs, policy_file, random_policy, saved

import pratfall as pf
from pratfall.formats.policy import decode_policy, encode_policy

WHOLE = encode_policy(random_policy((4,), version=1))


def rewritten(about=None, **changes):
    arrays = {
        name: each for name, each in (safetensors.numpy.load(WHOLE) | changes).items() if each is not None
    }
    return safetensors.numpy.save(arrays, {"pratfall": json.dumps(about or {"kind": "policy", "version": 1})})


@pytest.mark.parametrize(
    "kind", [{"version": 1}, {"skill": "tracking"}, {"skill": "falling"}, {"skill": "rising"}]
)
@pytest.mark.parametrize("hidden", [(), (7,), (128, 128, 3)])
def test_a_policy_reads_back_and_its_onnx_gives_the_same_actions(tmp_path, hidden, kind):
    inputs, actions = (policy := random_policy(hidden, **kind)).ends
    file = policy_file(tmp_path / "p.safetensors", hidden=hidden, **kind)
    senses = np.random.default_rng(0).normal(0, 2, (50, inputs)).astype(np.float32)
    assert np.array_equal(outputs(decode_policy(file.read_bytes()), senses), outputs(policy, senses))
    assert pf.inspect_file(file) == {"kind": "policy", "widths": [inputs, *hidden, actions]}
    (exported,) = pf.convert_file(file, tmp_path / "p.onnx")["files"]
    onnx.checker.check_model(exported, full_check=True)
    (actions,) = onnxruntime.InferenceSession(exported).run(["actions"], {"senses": senses})
    assert actions == pytest.approx(outputs(policy, senses).clip(-1, 1), abs=1e-5)
    assert np.abs(outputs(policy, senses)).max() > 1


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"\x80\x04\x95 a pickle.", "not a whole safetensors"),
        (WHOLE[:-1], "not a whole safetensors"),
        (safetensors.numpy.save({"w": np.ones(1, np.float32)}), "does not say"),
        (rewritten({"kind": "checkpoint", "version": 1}), "does not say"),
        (rewritten({"kind": "policy", "version": 3}), "version 3 policy; this release reads up to 2"),
        (rewritten({"kind": "policy", "version": 2}), "302 senses to 38 actions"),
        (rewritten(**{"layers.1.bias": None}), "layers.0.weight"),
        (rewritten(**{"layers.1.bias": np.ones(14, np.float32)}), "93 senses to 15 actions"),
        (rewritten(**{"layers.1.bias": np.ones((), np.float32)}), "93 senses to 15 actions"),
        (rewritten(**{"layers.1.bias": np.ones(15)}), "float32"),
        (rewritten(**{"layers.1.bias": np.full(15, np.nan, np.float32)}), "not finite"),
        (encode_policy(random_policy((1025,))), "at most"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_policy_is_refused_by_name(tmp_path, data, cause):
    with pytest.raises(pf.PratfallError, match=rf"bad\.safetensors: .*{cause}"):
        pf.World(policy=saved(tmp_path / "bad.safetensors", data))


@given(st.lists(st.tuples(st.integers(0, 400), st.integers(0, 255)), min_size=1, max_size=3))
def test_a_damaged_header_is_refused_or_still_runs(edits):
    data = bytearray(WHOLE)
    for place, value in edits:
        data[place] = value
    try:
        assert decode_policy(bytes(data)).fits()
    except pf.PratfallError as error:
        assert str(error)
