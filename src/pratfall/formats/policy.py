"""A policy's file, which docs/learning.md describes, and its export as ONNX."""

from pathlib import Path

from pratfall.errors import PratfallError
from pratfall.formats.tensors import decode_tensors, encode_tensors
from pratfall.formats.toml import blaming
from pratfall.model.policy import OLD_ENDS, VERSION, Policy
from pratfall.model.skills import SKILLS
from pratfall.storage import read_bytes

KIND = "policy"
MOST_LAYERS = 8
WIDEST = 1024  # units in a layer
ONNX_OPSET, ONNX_IR = 13, 7  # old enough for any runtime


def encode_policy(policy: Policy) -> bytes:
    arrays = {f"layers.{k}.weight": weight for k, weight in enumerate(policy.weights)}
    arrays |= {f"layers.{k}.bias": bias for k, bias in enumerate(policy.biases)}
    return encode_tensors(KIND, policy.version, arrays, {})


def decode_policy(data: bytes) -> Policy:
    arrays, about = decode_tensors(KIND, VERSION, data)
    layers = range(len(arrays) // 2)
    if arrays.keys() != {f"layers.{k}.{part}" for k in layers for part in ("weight", "bias")}:
        raise PratfallError("its arrays must be layers.0.weight, layers.0.bias, layers.1.weight and so on")
    policy = Policy(*(tuple(arrays[f"layers.{k}.{part}"] for k in layers) for part in ("weight", "bias")))
    sound = layers and all(array.ndim for array in arrays.values()) and policy.fits()
    if not sound or policy.version != about["version"]:
        ends = [skill.ends for skill in SKILLS.values()] if about["version"] == VERSION else [OLD_ENDS]
        ways = (f"from {inputs} senses to {outputs} actions" for inputs, outputs in ends)
        raise PratfallError(f"its layers must lead {', or '.join(ways)}")
    if len(layers) > MOST_LAYERS or max(policy.widths) > WIDEST:
        raise PratfallError(f"a policy has at most {MOST_LAYERS} layers of {WIDEST} units")
    return policy


def read_policy(path: Path) -> Policy:
    data = read_bytes(path)
    with blaming(str(path)):
        return decode_policy(data)


def encode_onnx(policy: Policy) -> bytes:
    """From rows of `senses` to rows of `actions`."""
    try:
        from onnx import TensorProto, helper, numpy_helper
    except ImportError:
        raise PratfallError("ONNX needs the learn extra: pip install 'pratfall[learn]'") from None
    nodes, given = [], "senses"
    arrays = [
        helper.make_tensor(name, TensorProto.FLOAT, [], [end]) for name, end in (("low", -1), ("high", 1))
    ]
    for k, (weight, bias) in enumerate(zip(policy.weights, policy.biases, strict=True)):
        arrays += [numpy_helper.from_array(weight, f"weight{k}"), numpy_helper.from_array(bias, f"bias{k}")]
        if k:
            nodes.append(helper.make_node("Relu", [given], [given := f"active{k}"]))
        nodes.append(
            helper.make_node("Gemm", [given, f"weight{k}", f"bias{k}"], [given := f"sum{k}"], transB=1)
        )
    nodes.append(helper.make_node("Clip", [given, "low", "high"], ["actions"]))
    inputs, outputs = (
        [helper.make_tensor_value_info(name, TensorProto.FLOAT, ["bodies", width])]
        for name, width in zip(("senses", "actions"), policy.ends, strict=True)
    )
    model = helper.make_model(
        helper.make_graph(nodes, KIND, inputs, outputs, arrays),
        producer_name="pratfall",
        model_version=policy.version,
        ir_version=ONNX_IR,
        opset_imports=[helper.make_opsetid("", ONNX_OPSET)],
    )
    return bytes(model.SerializeToString())
