"""`pratfall learn`."""

from pathlib import Path
from typing import Annotated

from typer import Option

import pratfall
from pratfall.cli.batch import Scheduler, Workers
from pratfall.cli.output import AsJson, file_lines, show


def learn(
    out: Annotated[Path, Option(help="The run's folder. A run that is already in it is resumed.")],
    skill: Annotated[str, Option(help="tracking, falling or rising.")] = "tracking",
    steps: Annotated[int, Option(help="In all. Each is 1/30 s of one body.")] = 6_000_000,
    seed: int = 0,
    motion: Annotated[Path | None, Option(help="A motion database, in place of the built-in one.")] = None,
    clips: Annotated[Path | None, Option(help="A motion database whose clips the bodies also play.")] = None,
    model: Annotated[
        list[Path] | None, Option(help="A humanoid to train on too. It may be repeated.")
    ] = None,
    start: Annotated[Path | None, Option(help="Another run's networks.safetensors, to go on from.")] = None,
    rollouts: Annotated[int, Option(help="Jobs in each round. Give as many as there are workers.")] = 2,
    workers: Workers = None,
    scheduler: Scheduler = None,
    as_json: AsJson = False,
) -> None:
    """Train a policy that makes bodies follow their animation under physics."""
    report = pratfall.learn_policy(
        out,
        skill=skill,
        steps=steps,
        seed=seed,
        motion=motion,
        clips=clips,
        models=model or (),
        start=start,
        rollouts=rollouts,
        workers=workers,
        scheduler=scheduler,
    )
    summary = "{steps:,} steps in {seconds:,} s. Its reward for a step is {reward}.".format(**report)
    show(report, [summary, *file_lines(report["files"])], as_json)
