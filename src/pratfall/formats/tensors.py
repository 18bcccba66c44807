"""Named float32 arrays in a safetensors file, whose metadata says what it is and gives its version."""

import json
from collections.abc import Mapping

import numpy as np
import safetensors
import safetensors.numpy

from pratfall.errors import PratfallError
from pratfall.model.policy import Singles

KEY = "pratfall"  # one key, because the library writes several in a random order


def encode_tensors(
    kind: str, version: int, arrays: Mapping[str, Singles], about: Mapping[str, object]
) -> bytes:
    header = json.dumps({"kind": kind, "version": version, **about})
    plain = {name: np.array(array, "<f4", order="C") for name, array in arrays.items()}
    return bytes(safetensors.numpy.save(plain, {KEY: header}))


def decode_tensors(kind: str, version: int, data: bytes) -> tuple[dict[str, Singles], dict[str, object]]:
    try:
        stored = safetensors.deserialize(data)  # type: ignore[no-untyped-call]
        about = json.loads(json.loads(data[8 : 8 + int.from_bytes(data[:8], "little")])["__metadata__"][KEY])
    except safetensors.SafetensorError as error:
        raise PratfallError(f"not a whole safetensors file: {error}") from None
    except (LookupError, TypeError, ValueError, RecursionError):
        about = None
    if not isinstance(about, dict) or about.get("kind") != kind:
        raise PratfallError(f"its metadata does not say that it is a Pratfall {kind}")
    if about.get("version") not in range(1, version + 1):
        raise PratfallError(f"a version {about.get('version')!r} {kind}; this release reads up to {version}")
    arrays = {}
    for name, tensor in stored:
        if tensor["dtype"] != "F32" or len(tensor["shape"]) > 2 or 0 in tensor["shape"]:
            raise PratfallError(f"{name} must be a vector or a matrix of float32")
        arrays[name] = np.frombuffer(tensor["data"], "<f4").reshape(tensor["shape"])
        if not np.isfinite(arrays[name]).all():
            raise PratfallError(f"{name} holds a number that is not finite")
    return arrays, about
