"""`pratfall lipsync`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import pratfall
from pratfall.cli.output import AsJson, file_lines, show, warn
from pratfall.storage import sparing_inputs


@sparing_inputs()
def lipsync(
    audio: Annotated[Path, Argument(help="A recording: WAV, FLAC, OGG or MP3.")],
    text: Annotated[str | None, Option(help="Its words, in English. They make the track closer.")] = None,
    out: Annotated[Path | None, Option(help="A track to write: Rhubarb's .json or .tsv.")] = None,
    store: Annotated[
        Path | None, Option(help="A folder that keeps tracks by their recording's hash.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Find the mouth shapes of recorded speech."""
    line = pratfall.lipsync(audio, text, store=store)
    warn(line.warnings)
    if out:
        line.save(out)
    rows = [f"{cue.start:.2f}\t{cue.value}" for cue in line.visemes]
    show(line.document(), file_lines([out]) if out else rows, as_json)
