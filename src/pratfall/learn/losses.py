"""What the learner minimises, and the advantages in that. Rows come in pairs: see `training/twins.py`."""

from typing import NamedTuple

import numpy as np
import torch

from pratfall.maths.arrays import Floats

DISCOUNT = 0.98  # for each step: a stumble is decided within a second or two
TRACE = 0.9  # the λ of generalised advantage estimation, for each step
CLIPPING = 0.25  # how far from 1 the ratio of an action's new and old likelihoods is clipped
MOST_GAIN = 12.0  # standard deviations at which an advantage is clipped. It also caps size over stakes.
# Weights of two losses against tremor (Mysore et al., 2021).
IDLENESS = 5e-5  # draws actions to 0
STEADINESS = 5e-4  # draws actions to the last step's
CONTRAST = 2.0  # how much more the critic's error counts where it differs between twins
# The critic also foretells the stakes: the size of an advantage, which is far greater in a stagger than in a
# walk. Each advantage is divided by a power of them, or the luck of staggers would outweigh all else.
EVENING = 0.55  # the power of the stakes by which an advantage is divided
LEAST_STAKES = 0.005  # smaller stakes count as this in that division
STAKES_WEIGHT = 0.3  # of the stakes' error in the critic's loss


class Steps(NamedTuple):
    seen: torch.Tensor
    actions: torch.Tensor
    means: torch.Tensor  # of the policy before this round
    noise: torch.Tensor
    gains: torch.Tensor
    returns: torch.Tensor
    sizes: torch.Tensor  # of the advantages
    going: torch.Tensor  # 1 if the next step follows on from it


def advantages(rewards: Floats, values: Floats, ended: Floats, cut: Floats) -> Floats:
    """Generalised advantage estimation, by step and body. `values` has a further row, for the end.

    A value is a mean reward to come. What came of a step that was `cut` is taken to be as expected.
    """
    found, going, carried = np.empty(rewards.shape), DISCOUNT * (1.0 - ended), 0.0
    for step in reversed(range(len(rewards))):
        surprise = (1 - DISCOUNT) * rewards[step] + going[step] * values[step + 1] - values[step]
        found[step] = carried = (surprise + TRACE * going[step] * carried) * (1.0 - cut[step])
    return found


def evened(differences: torch.Tensor, stakes: torch.Tensor) -> torch.Tensor:
    gains = differences / _of_pairs(stakes).clamp(min=LEAST_STAKES) ** EVENING
    return (gains / (gains.std() + 1e-8)).clamp(-MOST_GAIN, MOST_GAIN)


def actor_loss(means: torch.Tensor, units: torch.Tensor, steps: Steps) -> torch.Tensor:
    """The second half of the rows must be the steps that follow the first half."""
    new, old = (log_likelihoods(steps.actions, each, steps.noise) for each in (means, steps.means))
    ratios = (new - old).exp()
    gain = torch.min(ratios * steps.gains, ratios.clamp(1 - CLIPPING, 1 + CLIPPING) * steps.gains)
    now, then = (scaled := means / units).chunk(2)
    changes = (then - now).square().sum(1) * steps.going[: len(now)]
    return IDLENESS * scaled.square().sum(1).mean() + STEADINESS * changes.mean() - gain.mean()


def critic_loss(values: torch.Tensor, stakes: torch.Tensor, steps: Steps) -> torch.Tensor:
    errors = values - steps.returns
    squares = errors.square() + CONTRAST * from_twins(errors).square()
    surprise = (steps.sizes / stakes).clamp(max=MOST_GAIN).detach()  # for the gradient of a gamma regression
    return (100 * squares + STAKES_WEIGHT * (1 - surprise) * stakes.log()).mean()


def log_likelihoods(actions: torch.Tensor, means: torch.Tensor, noise: torch.Tensor) -> torch.Tensor:
    """Less a constant."""
    return -((actions - means) / noise).square().sum(1) / 2


def from_twins(rows: torch.Tensor) -> torch.Tensor:
    return rows - _of_pairs(rows)


def _of_pairs(rows: torch.Tensor) -> torch.Tensor:
    return rows.view(-1, 2).mean(1).repeat_interleave(2)
