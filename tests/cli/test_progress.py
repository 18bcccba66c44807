from types import SimpleNamespace

import pytest

from pratfall import progress


@pytest.fixture
def clock(monkeypatch):
    clock = SimpleNamespace(now=0.0)
    monkeypatch.setattr(progress, "time", SimpleNamespace(monotonic=lambda: clock.now))
    return clock


def test_the_time_left_is_that_of_the_whole_job_and_a_stage_is_named_once(clock, capsys):
    stages = {"Compiling": progress.Stage(1, units=10), "Drawing": progress.Stage(3)}
    with progress.showing(), progress.plan(stages):
        for _ in range(10):
            with progress.task("Compiling") as advance:
                clock.now += 1
                advance(1)
        with progress.task("Drawing", 3) as advance:
            clock.now += 10
            advance(1)
    assert capsys.readouterr().err.splitlines() == [
        "Compiling...",
        "Compiling... 15%, about 35 s left",
        "Drawing... 25%, about 30 s left",
        "Drawing... 50%, about 20 s left",
    ]


def test_a_terminal_has_one_bar_for_tasks_within_tasks(clock, capsys, monkeypatch):
    monkeypatch.setenv("FORCE_COLOR", "1")
    monkeypatch.setenv("TERM", "xterm")
    with progress.showing(), progress.task("Making people", 4) as advance, progress.task("Sewing [red]"):
        clock.now += 60
        advance(1)
        progress.Console(stderr=True).print(progress._displays[0].row())
    shown = capsys.readouterr().err
    assert "Sewing [red] about 3 min left" in shown and "Making people" not in shown
