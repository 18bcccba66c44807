"""`pratfall learn`."""

from pathlib import Path
from typing import Annotated

from typer import Option

import pratfall
from pratfall.cli.batch import Scheduler, Workers
from pratfall.cli.output import AsJson, file_lines, show


def learn(
    out: Annotated[Path, Option(help="The run's folder. A run that is already in it is resumed.")],
    steps: Annotated[int, Option(help="In all. Each is 1/15 s of one body.")] = 6_000_000,
    seed: int = 0,
    motion: Annotated[Path | None, Option(help="A motion database, in place of the built-in one.")] = None,
    rollouts: Annotated[int, Option(help="Jobs in each round. Give as many as there are workers.")] = 2,
    workers: Workers = None,
    scheduler: Scheduler = None,
    as_json: AsJson = False,
) -> None:
    """Train a policy that helps bodies keep their balance."""
    report = pratfall.learn_policy(
        out, steps=steps, seed=seed, motion=motion, rollouts=rollouts, workers=workers, scheduler=scheduler
    )
    summary = "{steps:,} steps in {seconds:,} s. It survives {survived:.0%} of its pushes.".format(**report)
    show(report, [summary, *file_lines(report["files"])], as_json)
