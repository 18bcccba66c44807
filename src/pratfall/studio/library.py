"""The models that the page may open: those in the folder that was given, and those that were uploaded."""

import os
import re
import shutil
from collections.abc import Collection
from pathlib import Path

from pratfall.errors import PratfallError
from pratfall.loading.corrections import Corrections
from pratfall.loading.reader import SUFFIXES
from pratfall.storage import plain_name
from pratfall.studio.refusals import MissingError
from pratfall.studio.work_store import state_folder

UPLOADED = "uploaded:"
MOST_LISTED = 2000  # models
MOST_LOOKED_AT = 50_000  # files and folders, in a search for models
MOST_UPLOAD_BYTES = 2**28  # in one file
MOST_KEPT_BYTES = 2**31  # in all the uploaded files


class Edits(Corrections, kw_only=True):
    asset: str  # a model's name in the library


class Library:
    def __init__(self, path: Path | None) -> None:
        """For a file, the folder is the one that it is in, since its textures are too."""
        if path is not None and not path.exists():
            raise PratfallError(f"{path}: there is no such file or folder")
        path = path and path.resolve()
        self.folder = path.parent if path and path.is_file() else path
        self.first = path.name if path and path.is_file() else None
        self._uploads = (state_folder(self.folder) / "uploads").resolve()
        self._batches = {file.parent for file in self._uploads.glob("*/*")}  # another studio may add more
        self.uploaded_bytes = sum(file.stat().st_size for file in self._uploads.glob("*/*"))

    def close(self, in_use: Collection[Path] = ()) -> None:
        """Uploads are deleted, but for those that came with a model that is in use."""
        for batch in self._batches - {file.parent for file in in_use}:
            shutil.rmtree(batch, ignore_errors=True)

    def names(self) -> list[str]:
        own = _models_under(self.folder) if self.folder else []
        return [*own, *(UPLOADED + name for name in _models_under(self._uploads))]

    def file(self, name: str) -> Path:
        root = self._uploads if name.startswith(UPLOADED) else self.folder
        try:
            if root and _is_model(path := root / name.removeprefix(UPLOADED), root):
                return path
        except (OSError, ValueError, RuntimeError):
            pass
        raise MissingError(f"{name!r} is not a model in the studio's folder")

    def place_for(self, batch: int, name: str) -> Path:
        """Files that were picked together share a folder, so a model finds its textures."""
        if not re.fullmatch(r"[^./\\:\0][^/\\:\0]{0,200}", name):
            raise PratfallError(f"{name!r} cannot be the name of a file")
        self._batches.add(folder := self._uploads / str(batch))
        return folder / name

    def without_paths(self, message: str) -> str:
        for root in (self._uploads, self.folder):
            message = message.replace(f"{root}{os.sep}", "") if root else message
        return message


def _is_model(path: Path, root: Path) -> bool:
    return (
        plain_name(path).suffix.lower() in SUFFIXES and path.resolve().is_relative_to(root) and path.is_file()
    )


def _models_under(root: Path) -> list[str]:
    found, seen = list[str](), 0
    for folder, folders, files in os.walk(root):
        folders[:] = sorted(name for name in folders if name[0] != "." and name != "node_modules")
        paths = (Path(folder, name) for name in sorted(files) if name.isprintable())
        found += (path.relative_to(root).as_posix() for path in paths if _is_model(path, root))
        if (seen := seen + len(files) + 1) > MOST_LOOKED_AT or len(found) > MOST_LISTED:
            break
    return found[:MOST_LISTED]
