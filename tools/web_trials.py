"""Runs the web package's trials under Node. It needs `npm ci` in `web/`."""

import json
import subprocess
from pathlib import Path
from typing import Any

from pratfall.motion.database import Database
from pratfall.motion.database_file import save_database
from pratfall.motion.default_database import default_database

WEB = Path(__file__).resolve().parents[1] / "web"


def bundle(entry: Path, out: Path, *flags: str) -> Path:
    options = [
        "--bundle",
        "--format=esm",
        "--target=es2023",
        "--log-level=warning",
        f"--outfile={out}",
        *flags,
    ]
    subprocess.run([WEB / "node_modules/.bin/esbuild", entry, *options], check=True, cwd=WEB)
    return out


class Trials:
    def __init__(self, folder: Path, database: Database | None = None) -> None:
        self.motions = folder / "gait.pfmotion"
        self.script = bundle(WEB / "trials/run.ts", folder / "trials.mjs", "--platform=node")
        save_database(database or default_database(), self.motions)

    def run(self, name: str, character: Path, **options: Any) -> Any:
        return self.run_all([(name, character, options)])[0]

    def run_all(self, trials: list[tuple[str, Path, dict[str, Any]]]) -> list[Any]:
        job = json.dumps({"motions": self.motions, "trials": trials}, default=str)
        return list(json.loads(subprocess.check_output(["node", self.script], input=job, text=True)))
