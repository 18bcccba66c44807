"""What the files that a job used held, to tell later whether its results are stale."""

import hashlib
from contextlib import suppress
from pathlib import Path

from pratfall.formats.folders import named_alike


def fingerprint(path: Path) -> str:
    """Of the files with its name in any letter case, as a model finds them. It is empty if there is none."""
    digests = []
    with suppress(OSError, ValueError):
        for each in filter(Path.is_file, named_alike(path)):
            with each.open("rb") as file:
                digests.append(hashlib.file_digest(file, "sha256").hexdigest()[:32])
    return " ".join(digests)
