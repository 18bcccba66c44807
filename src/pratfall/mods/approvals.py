"""The state of each package, by its hash, in SQLite. A change is on disk before it is acknowledged."""

import json
import sqlite3
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, Literal, NamedTuple, get_args

from pratfall.errors import PratfallError, unknown_name
from pratfall.mods.package import checked_hash

State = Literal["private", "proposed", "approved", "rejected", "revoked"]

VERSION = 1  # of the database's schema
PATIENCE = 60.0  # s for which a writer waits for another
# What a person may turn each state into. Only the gate makes a package proposed.
BEFORE = {
    "approved": ("proposed", "rejected", "revoked"),
    "rejected": ("private", "proposed"),
    "revoked": ("approved",),
}
TABLES = (
    "CREATE TABLE packages (hash TEXT PRIMARY KEY, name TEXT, state TEXT, cleared INTEGER, report TEXT)",
    "CREATE TABLE audit (number INTEGER PRIMARY KEY, hash TEXT, time TEXT, state TEXT, who TEXT, note TEXT)",
    "CREATE INDEX audit_by_hash ON audit (hash)",
    *(
        f"CREATE TRIGGER no_{verb} BEFORE {verb} ON audit BEGIN SELECT RAISE(ABORT, 'it only grows'); END"
        for verb in ("update", "delete")
    ),
    f"PRAGMA user_version = {VERSION}",
)


class Change(NamedTuple):
    time: str  # ISO 8601, in UTC
    state: State
    by: str
    note: str


class Approvals:
    """`Mods.approvals`. Any number of threads and processes may use one file."""

    def __init__(self, path: Path) -> None:
        self._path = path

    def state(self, package: str) -> State:
        """One that it has never heard of is private."""
        rows = self._rows("SELECT state FROM packages WHERE hash = ?", checked_hash(package))
        return rows[0][0] if rows else "private"

    def listed(self, state: State | None = None) -> list[dict[str, str]]:
        """Each one's `hash`, `name` and `state`, oldest first."""
        if state is not None and state not in get_args(State):
            raise PratfallError(unknown_name("state", state, get_args(State)))
        rows = self._rows(
            "SELECT hash, name, state FROM packages WHERE state = coalesce(?, state) ORDER BY rowid", state
        )
        return [dict(zip(("hash", "name", "state"), row, strict=True)) for row in rows]

    def history(self, package: str) -> list[Change]:
        rows = self._rows(
            "SELECT time, state, who, note FROM audit WHERE hash = ? ORDER BY number", checked_hash(package)
        )
        return [Change(*row) for row in rows]

    def report(self, package: str) -> dict[str, Any]:
        """What its last check found."""
        rows = self._rows("SELECT report FROM packages WHERE hash = ?", checked_hash(package))
        try:
            return dict(json.loads(rows[0][0])) if rows else {}
        except (TypeError, ValueError, RecursionError):
            raise PratfallError(f"{self._path}: the report on {package} is damaged") from None

    def decide(
        self, package: str, state: Literal["approved", "rejected", "revoked"], *, by: str, note: str = ""
    ) -> None:
        """A person's word. Nothing can be approved that has not cleared the gate."""
        digest = checked_hash(package)
        if not isinstance(state, str) or state not in BEFORE:
            raise PratfallError(unknown_name("decision", state, BEFORE))
        if not (isinstance(by, str) and by.strip() and isinstance(note, str)):
            raise PratfallError("a decision needs the name of whoever made it, and its note must be text")
        with self._writing() as database:
            if not (
                row := database.execute(
                    "SELECT state, cleared FROM packages WHERE hash = ?", [digest]
                ).fetchone()
            ):
                raise PratfallError(f"the package {digest} has not been added")
            if row[0] not in BEFORE[state] or (state == "approved" and not row[1]):
                cause = "has not cleared the gate" if state == "approved" and not row[1] else f"is {row[0]}"
                raise PratfallError(f"the package {digest} {cause}, so it cannot be {state}")
            database.execute("UPDATE packages SET state = ? WHERE hash = ?", [state, digest])
            _audit(database, digest, state, by, note)

    def _record(self, digest: str, name: str, cleared: bool, report: Mapping[str, Any], note: str) -> None:
        """The result of a check. It changes only a package that is private."""
        with self._writing() as database:
            database.execute(
                "INSERT OR IGNORE INTO packages VALUES (?, ?, 'private', 0, '{}')", [digest, name]
            )
            state = "proposed" if cleared else "private"
            update = (
                "UPDATE packages SET state = ?, cleared = ?, report = ? WHERE hash = ? AND state = 'private'"
            )
            if database.execute(update, [state, cleared, json.dumps(report), digest]).rowcount:
                _audit(database, digest, state, "the gate", note)

    def _rows(self, query: str, value: object) -> list[Any]:
        if not self._path.exists():
            return []
        with self._opened() as database:
            return database.execute(query, [value]).fetchall() if self._version(database) else []

    @contextmanager
    def _writing(self) -> Iterator[sqlite3.Connection]:
        with self._opened() as database:
            database.execute("BEGIN IMMEDIATE")
            for statement in () if self._version(database) else TABLES:
                database.execute(statement)
            yield database
            database.execute("COMMIT")

    @contextmanager
    def _opened(self) -> Iterator[sqlite3.Connection]:
        try:
            self._path.parent.mkdir(parents=True, exist_ok=True)
            with closing(sqlite3.connect(self._path, PATIENCE, isolation_level=None)) as database:
                database.execute("PRAGMA synchronous = EXTRA")
                yield database
        except (sqlite3.Error, OSError, UnicodeError) as error:
            raise PratfallError(f"{self._path}: {error}") from None

    def _version(self, database: sqlite3.Connection) -> int:
        if (version := int(database.execute("PRAGMA user_version").fetchone()[0])) > VERSION:
            raise PratfallError(
                f"{self._path}: it is version {version}, and this release reads up to {VERSION}"
            )
        return version


def _audit(database: sqlite3.Connection, digest: str, state: str, by: str, note: str) -> None:
    row = digest, datetime.now(UTC).isoformat(timespec="seconds"), state, by, note
    database.execute("INSERT INTO audit (hash, time, state, who, note) VALUES (?, ?, ?, ?, ?)", row)
