"""The picture of how a training run has gone."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from pratfall.learn.checkpoints import Round
from pratfall.storage import replacing

COLOUR = "#2a6fb0"
SMOOTHING = 0.03  # share of the run over which the line is averaged


def save_curve(path: Path, rounds: Sequence[Round]) -> None:
    figure, steps = Figure((9, 3.2), layout="constrained"), np.array([each.steps for each in rounds]) / 1e6
    panels = {"Reward for a step": [each.reward for each in rounds]}
    if rounds[0].survived is not None:
        panels["Pushes survived while exploring, %"] = [100 * (each.survived or 0) for each in rounds]
    elif any(each.falls for each in rounds):  # an episode of falling cannot fail
        panels["Falls in a minute, while exploring"] = [each.falls or 0 for each in rounds]
    window = np.ones(max(round(SMOOTHING * len(rounds)), 1))
    for place, (title, values) in enumerate(panels.items(), 1):
        axes = figure.add_subplot(1, len(panels), place, title=title, xlabel="Millions of steps")
        axes.plot(steps, values, ".", color=COLOUR, alpha=0.2, markersize=3)
        axes.plot(
            steps, np.convolve(values, window, "same") / np.convolve(steps > 0, window, "same"), color=COLOUR
        )
        axes.grid(alpha=0.3)
    with replacing(path) as scratch:
        figure.savefig(scratch, dpi=100)
