"""`pratfall batch`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

import pratfall
from pratfall.cli.output import AsJson, show

Workers = Annotated[int | None, Option(help="Local processes. By default, one for each core.")]
Scheduler = Annotated[str | None, Option(help="A Dask scheduler's address, to run on its cluster.")]


def batch(
    file: Annotated[Path, Argument(help="A batch file (TOML).")],
    out: Annotated[Path, Option(help="The folder of results. Those already in it are kept.")] = Path("out"),
    workers: Workers = None,
    scheduler: Scheduler = None,
    timeout: Annotated[
        float | None, Option(help="The seconds that each job may take, in place of the file's or an hour.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Make many people, or run many scenes or a sweep of parameters."""
    report = pratfall.run_batch(file, out, workers=workers, scheduler=scheduler, timeout=timeout)
    lines = [f"{job['name']} failed: {job['error']}" for job in report["jobs"] if job["error"]]
    summary = "{ran} done, {resumed} already there, {failed} failed.".format(**report)
    show(report, [*lines, f"{summary} {out / 'batch.json'} lists them."], as_json)
    if report["failed"]:
        raise Exit(1)
