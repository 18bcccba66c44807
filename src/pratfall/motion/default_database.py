"""The database that the gait model generates, kept in the user's cache."""

import hashlib
from contextlib import suppress
from dataclasses import replace
from functools import cache
from importlib import resources

from pratfall import progress
from pratfall.errors import PratfallError
from pratfall.maths.digests import source_digest
from pratfall.motion.capture.licences import credit_of
from pratfall.motion.database import Database, build_database
from pratfall.motion.database_file import open_database, save_database
from pratfall.motion.gait.clips import gait_clips
from pratfall.storage import cache_folder

CREDIT = replace(
    credit_of("cmu"), source="Pratfall's gait model, fitted to CMU capture", licence="Apache-2.0"
)


@cache
def default_database() -> Database:
    path = cache_folder() / "motion" / f"gait-{_digest()}.pfmotion"
    with suppress(PratfallError):  # absent or damaged
        return open_database(path)
    with progress.task("Generating the default motion (first run only)"):
        database = build_database([replace(c, styles=c.tags & {"limp"}, credit=CREDIT) for c in gait_clips()])
    with suppress(PratfallError):  # a read-only cache only costs time
        save_database(database, path)
    return database


def _digest() -> str:
    """Of the code and the tables that the database is made from."""
    digest = hashlib.sha256(source_digest(__name__).encode())
    for package in ("pratfall.motion", "pratfall.motion.gait"):
        for file in sorted(resources.files(package).iterdir(), key=lambda file: file.name):
            if file.name.endswith((".toml", ".json")):
                digest.update(file.read_bytes())
    return digest.hexdigest()[:16]
