"""`pratfall studio`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import pratfall


def studio(
    path: Annotated[Path | None, Argument(help="A model to open, or a folder of them.")] = None,
    port: Annotated[int, Option(help="On 127.0.0.1. By default, any free one.")] = 0,
    browser: Annotated[bool, Option(help="Open the page.")] = True,
) -> None:
    """Make a person, inspect a rig and shove people around, in the browser."""
    pratfall.open_studio(path, port=port, browser=browser)
