"""Progress on standard error: bars on a terminal, occasional plain lines in a log."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager

from rich.console import Console
from rich.progress import BarColumn, Progress, SpinnerColumn, TaskProgressColumn, TextColumn
from rich.progress import TimeElapsedColumn as ElapsedColumn

Advance = Callable[[float], None]

COMPILING = "Compiling (first run only)"
LOG_INTERVAL = 5.0  # s between lines about one task when standard error is not a terminal

_displays: list[Progress] = []


@contextmanager
def showing() -> Iterator[None]:
    """Show the tasks that run inside this block. Outside one, the library is silent."""
    if _displays:
        yield
        return
    console = Console(stderr=True)
    columns = SpinnerColumn(), TextColumn("{task.description}", markup=False), BarColumn()
    display = Progress(
        *columns,
        TaskProgressColumn(),
        ElapsedColumn(),
        console=console,
        transient=True,
        redirect_stdout=False,
    )
    with ExitStack() as stack:
        if console.is_terminal:
            stack.enter_context(display)
        _displays.append(display)
        stack.callback(_displays.clear)
        yield


@contextmanager
def task(description: str, total: float | None = None) -> Iterator[Advance]:
    """A piece of work of `total` units, or of unknown size. Yields a function that adds finished units."""
    if not _displays or (description == COMPILING and total is None):
        yield lambda _: None
    elif _displays[0].console.is_terminal:
        display = _displays[0]
        bar = display.add_task(description, total=total)
        try:
            yield lambda amount: display.advance(bar, amount)
        finally:
            display.remove_task(bar)
    else:
        yield _logged(description, total)


def _logged(description: str, total: float | None) -> Advance:
    done, last_line = 0.0, time.monotonic()
    print(f"{description}...", file=sys.stderr, flush=True)

    def advance(amount: float) -> None:
        nonlocal done, last_line
        done += amount
        if time.monotonic() - last_line > LOG_INTERVAL:
            last_line = time.monotonic()
            share = f" {min(done / total, 1):.0%}" if total else ""
            print(f"{description}...{share}", file=sys.stderr, flush=True)

    return advance
