"""The public `Mods`: a game's lockfile, store and approvals, in one folder."""

import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from pratfall.errors import PratfallError, checked_path
from pratfall.model.look import Look
from pratfall.mods import pictures
from pratfall.mods.approvals import Approvals
from pratfall.mods.findings import save_report
from pratfall.mods.lockfile import Locked, lock, read_lockfile
from pratfall.mods.moderation.gate import Gate, checked_gate
from pratfall.mods.package import open_package
from pratfall.mods.store import Store
from pratfall.mods.validation import failures, report_on
from pratfall.storage import PathLike
from pratfall.wardrobe.catalogue import Item, add_to_catalogue
from pratfall.wardrobe.fallback import named
from pratfall.wardrobe.garment import ENTRY, Garment, read_entry

LOCKFILE, STORE, APPROVALS = "mods.lock", "store", "approvals.sqlite"


class Mods:
    """A game's folder of mods, with its lockfile and approvals: see docs/mods.md.

    `sources` are folders and http(s) addresses that hold packages as HASH.pfwear.
    """

    def __init__(self, folder: PathLike, sources: Sequence[PathLike] = ()) -> None:
        self._folder = checked_path("folder", folder)
        if not isinstance(sources, list | tuple) or not all(
            isinstance(each, str | os.PathLike) for each in sources
        ):
            raise PratfallError(f"sources must be a list of folders and addresses, not {sources!r}")
        self._store = Store(self._folder / STORE, [os.fspath(each) for each in sources])
        self._locked: tuple[object, dict[str, tuple[str, str]]] = None, {}
        self._loaded: dict[str, tuple[str, Item]] = {}  # by id, with its package's hash
        self._home = str(self._folder.absolute())
        self.approvals = Approvals(self._folder / APPROVALS)

    @property
    def lockfile(self) -> Path:
        """The path of `mods.lock`, which clients need."""
        return self._folder / LOCKFILE

    @property
    def items(self) -> dict[str, tuple[str, str]]:
        """Each id in the lockfile, with its slot and its package's hash."""
        stat = self.lockfile.stat() if self.lockfile.exists() else None
        if (stamp := stat and (stat.st_ino, stat.st_mtime_ns, stat.st_size)) != self._locked[0]:
            mods = read_lockfile(self.lockfile).values()
            self._locked = (
                stamp,
                {name: (slot, each.hash) for each in mods for name, slot in each.items.items()},
            )
        return dict(self._locked[1])

    def add(
        self, package: PathLike, *, gate: Gate | None = None, report: PathLike | None = None
    ) -> dict[str, Any]:
        """Check a package, by its file or its hash, and lock its mod to it. An invalid one is refused.

        It is private, or proposed if it clears the gate. Returns the check's report, with its `state`.
        """
        path, folder = (
            checked_path("package", package),
            None if report is None else checked_path("report", report),
        )
        is_hash = len(path.name) == len(str(path)) == 64 and not path.suffix and not path.exists()
        opened = self._store.get(path.name) if is_hash else open_package(path)
        if not (found := report_on(opened, checked_gate(gate), folder))["valid"]:
            raise PratfallError(f"{package} was not added: {failures(found)}")
        self._store.put(opened)
        skipped = sorted({row["check"] for row in found["checks"] if row["result"] == "not run"})
        note = failures(found) or ("not run: " + ", ".join(skipped) if skipped else "cleared")
        self.approvals._record(opened.hash, opened.mod, found["cleared"], found, note)
        slots = {name: read_entry(files[ENTRY]).slot for name, files in opened.files.items()}
        lock(self.lockfile, opened.mod, Locked(opened.hash, slots))
        return found | {"state": self.approvals.state(opened.hash)}

    def fetch(self, package: str) -> Path:
        """The file of the package with this hash, which has just been verified. It is fetched if need be."""
        return self._store.path(self._store.get(package).hash)

    def load(self, look: Look | None = None) -> list[str]:
        """Let people in this process wear the locked items: those in this look, or all. Returns their ids.

        Where another `Mods` has one of those ids, each thread gets the item of the one that it loaded last.
        """
        if not isinstance(look, Look | None):
            raise PratfallError(f"look must be a Look, not {look!r}")
        items = self.items
        wanted = (
            list(items)
            if look is None
            else [worn.item for worn in map(named, look.outfit) if worn.item in items]
        )
        missing = {
            name: items[name][1] for name in wanted if self._loaded.get(name, [""])[0] != items[name][1]
        }
        for package in map(self._store.get, dict.fromkeys(missing.values())):
            for name in (name for name, digest in missing.items() if digest == package.hash):
                if name not in package.files:
                    raise PratfallError(f"{self.lockfile}: {name} is not in the package {package.hash}")
                self._loaded[name] = package.hash, replace(package.item(name), home=self._home)
        for name in wanted:
            add_to_catalogue(self._loaded[name][1])
        return wanted

    def view(self, package: str, out: PathLike) -> str:
        """Write a page for a reviewer into the folder `out`: its checks, its textures and its turntables."""
        opened, shown = self._store.get(package), {}
        for name in opened.files:
            item = opened.item(name)
            assert isinstance(item.source, Garment)
            shown[name] = pictures.turntable(item, item.source) | pictures.textures(item.source)
        unchecked = {"hash": opened.hash, "mod": opened.mod, "items": list(opened.files), "checks": []}
        return save_report(self.approvals.report(package) or unchecked, shown, checked_path("out", out))
