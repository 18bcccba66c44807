"""Proximal policy optimisation (Schulman et al., 2017), fed with rollouts that were made elsewhere."""

import copy
from collections.abc import Mapping
from itertools import chain

import numpy as np
import torch

from pratfall.learn.muon import Muon
from pratfall.learn.networks import ONES, Normaliser, Symmetric, padded
from pratfall.learn.recipes import RECIPES
from pratfall.maths.arrays import Floats
from pratfall.model.policy import Policy, Singles
from pratfall.model.skills import SKILLS
from pratfall.model.tracking import mirror_of
from pratfall.training.state import SecretRow

DISCOUNT, TRACE = 0.98, 0.9  # for each step: a stumble is decided within a second or two
FALL_COST = 20.0  # in steps' rewards
# Weights of losses that draw actions to 0, and to the last step's, against tremor (Mysore et al., 2021).
IDLENESS, STEADINESS = 5e-5, 5e-4
EPOCHS, CRITIC_EPOCHS, MINIBATCH, CLIPPING = 1, 1, 3456, 0.25
MOST_GAIN = 12.0  # standard deviations of an advantage
CONTRAST = 2.0  # how much more the critic's error counts where it differs between twins
MOST_WEIGHT = 2.0  # of a step that the earlier policy took
# The critic also foretells the size of an advantage, which is fifteen times greater in a stagger than in a
# walk. It is divided by this power of that size, or the luck of staggers would drown all else.
EVENING, LEAST_STAKES, STAKES_WEIGHT = 0.7, 0.005, 0.3
NO_MIRROR, CRITIC_GAINS = (np.arange(2), np.ones(2)), np.array([0.2, 1.0])
FIRST_RATE, RATES, CRITIC_RATE = 3e-4, (2e-5, 3e-3), 5e-4
AVERAGING = 0.06  # share of the way to the latest policy that the published one goes in a round


class Learner(torch.nn.Module):  # type: ignore[misc]
    def __init__(self, skill: str) -> None:
        super().__init__()
        (observation, action), recipe = SKILLS[skill], RECIPES[skill]
        self._noises, self._inputs = recipe.noises, SKILLS[skill].ends[0]
        (order, signs), (more_order, more_signs) = mirror_of(observation), mirror_of(SecretRow)
        everything = np.append(order, more_order + len(order)), np.append(signs, more_signs)
        self.normaliser = Normaliser(everything)
        inputs = padded(everything)
        own = ~np.isin(np.arange(len(inputs[0])), more_order + len(order))
        self.actor = Symmetric(inputs, own * 1.0, recipe.widths, mirror_of(action), recipe.noises * 2)
        self.critic = Symmetric(inputs, np.ones(len(own)), recipe.critic_widths, NO_MIRROR, CRITIC_GAINS)
        self.average = copy.deepcopy(self.actor).requires_grad_(False)
        self.earlier = torch.nn.ModuleList(copy.deepcopy([self.average, self.normaliser]))
        self.register_buffer("rate", torch.tensor([FIRST_RATE]))
        self.to("cuda" if torch.cuda.is_available() else "cpu")
        quick = torch.cuda.is_bf16_supported() if self.rate.is_cuda else torch.cpu._is_avx512_bf16_supported()
        self._precision = torch.bfloat16 if quick else torch.float32
        self._optimisers = [_optimisers(each, self._precision) for each in (self.actor, self.critic)]

    def policy(self, averaged: bool = False) -> Policy:
        return _folded(self.average if averaged else self.actor, self.normaliser, self._inputs)

    def earlier_policy(self) -> Policy:
        """As it was before the last round. That is the one whose rollouts the next round learns from."""
        return _folded(self.earlier[0], self.earlier[1], self._inputs)

    def learn(self, arrays: Mapping[str, Floats], spread: float, divergence: float) -> None:
        """From rollouts of its earlier policy, side by side, with `spread` times the first noise.

        The learning rate is set so that a round moves the policy by that Kullback-Leibler `divergence`.
        """
        self._remember()
        raw, actions, chances = (
            torch.from_numpy(arrays[name]).to(self.rate.device).flatten(0, 1)
            for name in ("observations", "actions", "likelihoods")
        )
        with torch.no_grad():
            if not self.normaliser.count:
                self.normaliser.update(raw)
            seen, noise = self.normaliser(raw, self._precision), actions.new_tensor(self._noises * spread)
            (worth, stakes), seen = self._judged(seen), seen[: len(actions)]
            before = self.actor(seen)
            likelihoods = _likelihoods(actions, before, noise)
        values = _array(worth).reshape(arrays["observations"].shape[:2])
        rewards = (arrays["rewards"] - FALL_COST * arrays["fell"]) * (1 - DISCOUNT)
        ended = arrays["fell"] | arrays["rose"]
        gains = advantages(rewards, values, ended, arrays["cut"])
        returns = actions.new_tensor((gains + values[:-1]).ravel())
        gains = _from_twins(actions.new_tensor(gains.ravel()))
        sizes, gains = gains.abs(), gains / _of_pairs(stakes[: len(gains)]).clamp(min=LEAST_STAKES) ** EVENING
        gains = (gains / (gains.std() + 1e-8)).clamp(-MOST_GAIN, MOST_GAIN)
        gains *= (likelihoods - chances).exp().clamp(max=MOST_WEIGHT)  # after Hilton et al. (2022)
        bodies, going = (
            arrays["fell"].shape[1],
            actions.new_tensor(1.0 - ended - arrays["cut"]).flatten(),
        )
        for optimisers, rate in zip(self._optimisers, (self.rate.item(), CRITIC_RATE), strict=True):
            for optimiser in optimisers:
                optimiser.param_groups[0]["lr"] = rate
        for epoch in range(EPOCHS):
            for batch in _minibatches(len(gains) // bodies, bodies, epoch):
                rows = seen.index_select(0, batch)
                means = self.actor(rows)
                ratios = (_likelihoods(actions[batch], means, noise) - likelihoods[batch]).exp()
                gain = torch.min(
                    ratios * gains[batch], ratios.clamp(1 - CLIPPING, 1 + CLIPPING) * gains[batch]
                )
                now, then = (scaled := means * (spread / noise)).chunk(2)
                changes = (then - now).square().sum(1) * going[batch[: len(now)]]
                calm = IDLENESS * scaled.square().sum(1).mean() + STEADINESS * changes.mean()
                self._descend(0, calm - gain.mean())
                if epoch < CRITIC_EPOCHS:
                    self._descend(1, _critic_loss(*self._judged(rows), returns[batch], sizes[batch]))
        with torch.no_grad():
            moved = ((self.actor(seen[::23].contiguous()) - before[::23]) / noise).square().sum(1).mean() / 2
            self.rate.mul_((divergence / moved).pow(0.2).clamp(0.7, 1.2)).clamp_(*RATES)
            for average, latest in zip(self.average.parameters(), self.actor.parameters(), strict=True):
                average.lerp_(latest, AVERAGING)
            self.normaliser.update(raw[::11])

    def networks(self) -> dict[str, Singles]:
        """All that another run needs, to go on from this one."""
        return {
            name: _array(each)
            for name, each in self.state_dict().items()
            if not name.startswith(("average", "earlier"))
        }

    def start_from(self, networks: Mapping[str, Singles]) -> None:
        self.load_state_dict({name: torch.tensor(each) for name, each in networks.items()}, strict=False)
        self.average.load_state_dict(self.actor.state_dict())
        self._remember()

    def state(self) -> dict[str, Singles]:
        """With the optimisers' too, so that a resumed run is the same run."""
        found = {name: _array(each) for name, each in self.state_dict().items()}
        for name, optimiser in self._named_optimisers().items():
            for index, moments in optimiser.state_dict()["state"].items():
                found |= {f"{name}.{index}.{key}": _array(each) for key, each in moments.items()}
        return found

    def restore(self, state: Mapping[str, Singles]) -> None:
        self.load_state_dict({name: torch.tensor(state[name]) for name in self.state_dict()})
        for name, optimiser in self._named_optimisers().items():
            own = optimiser.state_dict()
            for full in (each for each in state if each.startswith(f"{name}.")):
                _, index, key = full.split(".")
                own["state"].setdefault(int(index), {})[key] = torch.tensor(state[full])
            optimiser.load_state_dict(own)

    def _remember(self) -> None:
        self.earlier[0].load_state_dict(self.actor.state_dict())
        self.earlier[1].load_state_dict(self.normaliser.state_dict())

    def _named_optimisers(self) -> dict[str, torch.optim.Optimizer]:
        return {f"optimiser{k}": each for k, each in enumerate(chain(*self._optimisers))}

    def _judged(self, seen: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        """Each state's value, and the mean size of its advantage."""
        values, stakes = self.critic(seen).unbind(1)
        return values + 0.3, (stakes - 4.5).exp()

    def _descend(self, which: int, loss: torch.Tensor) -> None:
        loss.backward()
        optimisers = self._optimisers[which]
        torch.nn.utils.clip_grad_norm_(
            [p for each in optimisers for p in each.param_groups[0]["params"]], 1.0
        )
        for optimiser in optimisers:
            optimiser.step()
            optimiser.zero_grad()


def advantages(rewards: Floats, values: Floats, ended: Floats, cut: Floats) -> Floats:
    """Generalised advantage estimation, by step and body. `values` has a further row, for the end.

    What came of a step that was `cut` is not known, so it is taken to be as expected.
    """
    found, going, carried = np.empty(rewards.shape), 1.0 - ended, 0.0
    for step in reversed(range(len(rewards))):
        surprise = rewards[step] + DISCOUNT * going[step] * values[step + 1] - values[step]
        found[step] = carried = (surprise + DISCOUNT * TRACE * going[step] * carried) * (1.0 - cut[step])
    return found


def _critic_loss(
    values: torch.Tensor, stakes: torch.Tensor, returns: torch.Tensor, sizes: torch.Tensor
) -> torch.Tensor:
    errors = values - returns
    squares = errors.square() + CONTRAST * _from_twins(errors).square()
    surprise = (sizes / stakes).clamp(max=MOST_GAIN).detach()  # gives the gradient of a gamma regression
    return (100 * squares + STAKES_WEIGHT * (1 - surprise) * stakes.log()).mean()


def _of_pairs(rows: torch.Tensor) -> torch.Tensor:
    """For each row, the mean of it and its twin. See `training/twins.py`."""
    return rows.view(-1, 2).mean(1).repeat_interleave(2)


def _from_twins(rows: torch.Tensor) -> torch.Tensor:
    return rows - _of_pairs(rows)


def _minibatches(steps: int, bodies: int, epoch: int) -> list[torch.Tensor]:
    """Of rows, with twins side by side. The second half of each is the steps that follow its first half."""
    firsts = torch.arange(steps * bodies).reshape(steps, bodies)[epoch % 2 : -1 : 2].reshape(-1, 2)
    halves = firsts[torch.randperm(len(firsts))].chunk(max(steps * bodies // MINIBATCH, 1))
    return [torch.cat([half, half + bodies]).flatten() for half in halves]


def _folded(actor: Symmetric, normaliser: Normaliser, inputs: int) -> Policy:
    """The normaliser becomes a part of the first layer."""
    with torch.no_grad():
        first, *rest = actor.whole()
        weight = first[:, :inputs] * normaliser.scale[:inputs]
        bias = first[:, len(normaliser.mean) :].sum(1) * ONES - weight @ normaliser.mean[:inputs]
    biases = _array(bias), *(np.zeros(len(each), np.float32) for each in rest)
    return Policy(tuple(map(_array, (weight, *rest))), biases)


def _optimisers(network: Symmetric, precision: torch.dtype) -> list[torch.optim.Optimizer]:
    return [Muon(list(network.layers), precision), torch.optim.Adam([network.last], fused=True)]


def _likelihoods(actions: torch.Tensor, means: torch.Tensor, noise: torch.Tensor) -> torch.Tensor:
    """Their logarithms, less a constant."""
    return -((actions - means) / noise).square().sum(1) / 2


def _array(tensor: torch.Tensor) -> Singles:
    return np.array(tensor.detach().float().cpu().numpy(), np.float32)
