"""Proximal policy optimisation (Schulman et al., 2017), fed with rollouts that were made elsewhere."""

import copy
from collections.abc import Mapping
from itertools import chain

import numpy as np
import torch

from pratfall.learn.losses import (
    Steps,
    actor_loss,
    advantages,
    critic_loss,
    evened,
    from_twins,
    log_likelihoods,
)
from pratfall.learn.muon import Muon
from pratfall.learn.networks import ONES, Normaliser, Symmetric, padded
from pratfall.learn.recipes import RECIPES
from pratfall.maths.arrays import Floats
from pratfall.model.policy import Policy, Singles
from pratfall.model.skills import SKILLS
from pratfall.model.tracking import mirror_of
from pratfall.training.state import SecretRow

FALL_COST = 35.0  # in steps' rewards
MINIBATCH = 3456  # rows. Each is used once, since a second epoch gains less than new rows do.
MOST_WEIGHT = 2.0  # of a step that the earlier policy took
NO_MIRROR = (np.arange(2), np.ones(2))  # the critic's two outputs are the same for a mirror image
CRITIC_GAINS = np.array([0.2, 1.0])  # factors on those outputs: the value, and the log of the stakes
FIRST_RATE = 3e-4  # the actor's learning rate at the start
RATES = (2e-5, 3e-3)  # the least and the greatest that the actor's learning rate may become
CRITIC_RATE = 5e-4  # the critic's learning rate, which is fixed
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
        raw = self._rows(arrays, "observations")
        with torch.no_grad():
            if not self.normaliser.count:
                self.normaliser.update(raw)
            steps = self._appraised(arrays, self.normaliser(raw, self._precision), spread)
        for optimisers, rate in zip(self._optimisers, (self.rate.item(), CRITIC_RATE), strict=True):
            for optimiser in optimisers:
                optimiser.param_groups[0]["lr"] = rate
        for rows in _minibatches(*arrays["fell"].shape):
            batch = Steps(*(each.index_select(0, rows.to(each.device)) for each in steps))
            self._descend(0, actor_loss(self.actor(batch.seen), raw.new_tensor(self._noises), batch))
            self._descend(1, critic_loss(*self._judged(batch.seen), batch))
        with torch.no_grad():
            some = Steps(*(each[::23].contiguous() for each in steps))
            moved = -log_likelihoods(self.actor(some.seen), some.means, some.noise).mean()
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

    def _rows(self, arrays: Mapping[str, Floats], name: str) -> torch.Tensor:
        return torch.from_numpy(arrays[name]).to(self.rate.device).flatten(0, 1)

    def _appraised(self, arrays: Mapping[str, Floats], seen: torch.Tensor, spread: float) -> Steps:
        actions, (worth, stakes) = self._rows(arrays, "actions"), self._judged(seen)
        seen, stakes = seen[: len(actions)], stakes[: len(actions)]
        noise = spread * self._rows(arrays, "boldness")[:, None] * actions.new_tensor(self._noises)
        values, ended = (
            _array(worth).reshape(arrays["observations"].shape[:2]),
            arrays["fell"] + arrays["rose"],
        )
        surplus = advantages(arrays["rewards"] - FALL_COST * arrays["fell"], values, ended, arrays["cut"])
        differences, means = from_twins(actions.new_tensor(surplus.ravel())), self.actor(seen)
        lag = log_likelihoods(actions, means, noise) - self._rows(arrays, "likelihoods")
        gains = evened(differences, stakes) * lag.exp().clamp(max=MOST_WEIGHT)  # after Hilton et al. (2022)
        returns, going = (
            actions.new_tensor(each.ravel()) for each in (surplus + values[:-1], 1.0 - ended - arrays["cut"])
        )
        return Steps(seen, actions, means, noise, gains, returns, differences.abs(), going)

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


def _minibatches(steps: int, bodies: int) -> list[torch.Tensor]:
    """Of rows, with twins side by side. The second half of each is the steps that follow its first half."""
    firsts = torch.arange(steps * bodies).reshape(steps, bodies)[::2].reshape(-1, 2)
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


def _array(tensor: torch.Tensor) -> Singles:
    return np.array(tensor.detach().float().cpu().numpy(), np.float32)
