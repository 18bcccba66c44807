"""KHR_draco_mesh_compression, by DracoPy."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pratfall.errors import PratfallError


def unpacked(data: bytes, attributes: Mapping[str, int]) -> tuple[NDArray[Any], dict[str, NDArray[Any]]]:
    """The faces, and the values of each of the attributes, which are given with Draco's ids for them."""
    try:
        import DracoPy
    except ImportError:
        raise PratfallError(
            'it is compressed with Draco, which needs the extra: pip install "pratfall[draco]"'
        ) from None
    try:
        mesh = DracoPy.decode(data)
        columns = {each["unique_id"]: np.asarray(each["data"]) for each in mesh.attributes}
        return np.asarray(mesh.faces, np.uint32), {key: columns[index] for key, index in attributes.items()}
    except Exception as error:  # the library's own errors have no common base
        raise PratfallError(f"its Draco data is damaged: {error!r}") from None
