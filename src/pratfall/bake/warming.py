"""On a first run, starts a second process that fills the cache on a spare core: see `scenes.warming`.

It ends with this process, and nothing is lost if it fails. `PRATFALL_WARMING=0` keeps it from starting.
"""

import atexit
import multiprocessing
import os
import subprocess
import sys
import threading
from collections.abc import Iterable
from contextlib import suppress
from functools import cache
from pathlib import Path

from pratfall.cores import usable_cores
from pratfall.maths.digests import source_digest
from pratfall.storage import cache_folder
from pratfall.wardrobe.catalogue import Item, catalogue

_asked: set[str] = set()


def finished_mark() -> Path:
    """A file that is there once the whole wardrobe has been made."""
    return cache_folder() / "wardrobe" / f"finished-{source_digest('pratfall.tailoring.stock')}"


def expect(outfit: Iterable[Item]) -> None:
    """These items are likely to be drawn soon, so they are made before the rest."""
    if (worker := _worker()) and worker.stdin:
        new = [item.entry.id for item in outfit if item.entry.id in catalogue().keys() - _asked]
        _asked.update(new)
        with suppress(OSError):  # it has ended
            worker.stdin.write(f"{' '.join(new)}\n".encode() if new else b"")


@cache
def _worker() -> subprocess.Popen[bytes] | None:
    if (
        os.environ.get("PRATFALL_WARMING") == "0"
        or usable_cores() < 2
        or multiprocessing.parent_process()  # a pool has a use for every core
        or not Path(sys.executable or "").name.lower().startswith("python")  # it is inside another program
        or not os.access(cache_folder(), os.W_OK)
        or finished_mark().exists()
    ):
        return None
    simulating = ["--tick"] if "pratfall.sim.world" in sys.modules else []
    environment = {
        "PRATFALL_WARMING": "0",
        "PRATFALL_CACHE": str(cache_folder().absolute()),
        "PYTHONPATH": os.pathsep.join(map(str, sys.path)),
    }
    try:
        worker = subprocess.Popen(
            [sys.executable, "-P", "-m", "pratfall.scenes.warming", *simulating],
            bufsize=0,
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            env=os.environ | environment,
        )
    except OSError:
        return None
    atexit.register(_stop, worker)
    threading.Thread(target=worker.wait, daemon=True).start()  # or it would stay as a zombie once done
    return worker


def _stop(worker: subprocess.Popen[bytes]) -> None:
    with worker:
        worker.terminate()
