"""Proximal policy optimisation (Schulman et al., 2017), fed with rollouts that were made elsewhere."""

import copy
import math
from collections.abc import Mapping
from itertools import chain

import numpy as np
import torch

from pratfall.learn.muon import Muon
from pratfall.learn.networks import Normaliser, Symmetric
from pratfall.maths.arrays import Floats
from pratfall.model.policy import Policy, Singles
from pratfall.model.tracking import ACTION_COUNT, OBSERVATION_COUNT, ActionRow, ObservationRow, mirror_of
from pratfall.training.kernels import SecretRow

WIDTHS, CRITIC_WIDTHS = (384, 256), (512, 256)
DISCOUNT, TRACE = 0.98, 0.92  # for each step: a stumble is decided within a second or two
FIRST_NOISE, LEAST_NOISE = 0.1, 0.07  # the reward for calm would else end the exploring too soon
EPOCHS, CRITIC_EPOCHS, MINIBATCH, CLIPPING = 4, 2, 2000, 0.2
DIVERGENCE = 0.04  # that a round aims for between the old policy and the new, by its learning rate
FIRST_RATE, RATES, CRITIC_RATE = 3e-4, (2e-5, 3e-3), 5e-4
AVERAGING = 0.06  # share of the way to the latest policy that the published one goes in a round


class Learner(torch.nn.Module):  # type: ignore[misc]
    def __init__(self) -> None:
        super().__init__()
        (order, signs), (more_order, more_signs) = seen, _ = mirror_of(ObservationRow), mirror_of(SecretRow)
        everything = np.append(order, more_order + len(order)), np.append(signs, more_signs)
        self._twins = mirror_of(ActionRow)[0]
        self.normaliser = Normaliser(everything)
        self.actor = Symmetric(seen, WIDTHS, mirror_of(ActionRow), 0.15)
        self.critic = Symmetric(everything, CRITIC_WIDTHS, (np.zeros(1, int), np.ones(1)), 0.2)
        self.average = copy.deepcopy(self.actor).requires_grad_(False)
        self.log_noise = torch.nn.Parameter(torch.full((ACTION_COUNT,), math.log(FIRST_NOISE)))
        self.register_buffer("rate", torch.tensor([FIRST_RATE]))
        self.to("cuda" if torch.cuda.is_available() else "cpu")
        quick = torch.cuda.is_bf16_supported() if self.rate.is_cuda else torch.cpu._is_avx512_bf16_supported()
        self._precision = torch.bfloat16 if quick else torch.float32
        self._optimisers = [
            _optimisers(self.actor, self._precision, self.log_noise),
            _optimisers(self.critic, self._precision),
        ]

    @property
    def noise(self) -> list[float]:
        return list(self._noise().tolist())

    def policy(self, averaged: bool = False) -> Policy:
        """The normaliser is folded into its first layer."""
        with torch.no_grad():
            (weight, bias), *rest = (self.average if averaged else self.actor).whole()
            weight = weight * self.normaliser.scale[:OBSERVATION_COUNT]
            layers = [(weight, bias - weight @ self.normaliser.mean[:OBSERVATION_COUNT]), *rest]
        return Policy(tuple(_array(each) for each, _ in layers), tuple(_array(each) for _, each in layers))

    def learn(self, arrays: Mapping[str, Floats]) -> None:
        """From rollouts of its present policy, side by side."""
        raw, actions = (
            torch.from_numpy(arrays[name]).to(self.rate.device) for name in ("observations", "actions")
        )
        actions = actions.flatten(0, 1)
        with torch.no_grad():
            if not self.normaliser.count:
                self.normaliser.update(raw.flatten(0, 1))
            seen = self.normaliser(raw).to(self._precision)
            values = _array(self._values(seen))
            seen = seen[:-1].flatten(0, 1)
            own = seen[:, :OBSERVATION_COUNT].contiguous()
            before, noise = self.actor(own), self._noise()
            likelihoods = _likelihoods(actions, before, noise)
        gains = advantages(arrays["rewards"] * (1 - DISCOUNT), values, arrays["fell"])
        returns = actions.new_tensor((gains + values[:-1]).ravel())
        gains = actions.new_tensor(((gains - gains.mean()) / (gains.std() + 1e-8)).ravel())
        for optimisers, rate in zip(self._optimisers, (self.rate.item(), CRITIC_RATE), strict=True):
            for optimiser in optimisers:
                optimiser.param_groups[0]["lr"] = rate
        for epoch in range(EPOCHS):
            for batch in torch.randperm(len(actions)).chunk(max(len(actions) // MINIBATCH, 1)):
                means = self.actor(own[batch])
                ratios = (_likelihoods(actions[batch], means, self._noise()) - likelihoods[batch]).exp()
                gain = torch.min(
                    ratios * gains[batch], ratios.clamp(1 - CLIPPING, 1 + CLIPPING) * gains[batch]
                )
                # An action beyond ±1 does no more, so nothing else would draw it back.
                self._descend(0, (means.abs() - 1).relu().square().sum(1).mean() - gain.mean())
                if epoch < CRITIC_EPOCHS:
                    self._descend(1, 100 * (self._values(seen[batch]) - returns[batch]).square().mean())
        with torch.no_grad():
            divergence = ((self.actor(own[::8]) - before[::8]) / noise).square().sum(1).mean() / 2
            self.rate.mul_((DIVERGENCE / divergence).pow(0.2).clamp(0.7, 1.2)).clamp_(*RATES)
            self.log_noise.clamp_(min=math.log(LEAST_NOISE))
            for average, latest in zip(self.average.parameters(), self.actor.parameters(), strict=True):
                average.lerp_(latest, AVERAGING)
            self.normaliser.update(raw.flatten(0, 1))

    def networks(self) -> dict[str, Singles]:
        """All that another run needs, to go on from this one."""
        return {
            name: _array(each) for name, each in self.state_dict().items() if not name.startswith("average")
        }

    def start_from(self, networks: Mapping[str, Singles]) -> None:
        self.load_state_dict({name: torch.tensor(each) for name, each in networks.items()}, strict=False)
        self.average.load_state_dict(self.actor.state_dict())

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

    def _named_optimisers(self) -> dict[str, torch.optim.Optimizer]:
        return {f"optimiser{k}": each for k, each in enumerate(chain(*self._optimisers))}

    def _noise(self) -> torch.Tensor:
        return ((self.log_noise + self.log_noise[self._twins]) / 2).exp()

    def _values(self, seen: torch.Tensor) -> torch.Tensor:
        return self.critic(seen)[..., 0] + 0.3

    def _descend(self, which: int, loss: torch.Tensor) -> None:
        loss.backward()
        optimisers = self._optimisers[which]
        torch.nn.utils.clip_grad_norm_(
            [p for each in optimisers for p in each.param_groups[0]["params"]], 1.0
        )
        for optimiser in optimisers:
            optimiser.step()
            optimiser.zero_grad()


def advantages(rewards: Floats, values: Floats, fell: Floats) -> Floats:
    """Generalised advantage estimation, by step and body. `values` has a further row, for the end."""
    found, going, carried = np.empty(rewards.shape), 1.0 - fell, 0.0
    for step in reversed(range(len(rewards))):
        surprise = rewards[step] + DISCOUNT * going[step] * values[step + 1] - values[step]
        found[step] = carried = surprise + DISCOUNT * TRACE * going[step] * carried
    return found


def _optimisers(
    network: Symmetric, precision: torch.dtype, *more: torch.Tensor
) -> list[torch.optim.Optimizer]:
    matrices = [layer.weight for layer in network.layers]
    rest = [*(layer.bias for layer in network.layers), *network.last.parameters(), *more]
    return [Muon(matrices, precision), torch.optim.Adam(rest, fused=True)]


def _likelihoods(actions: torch.Tensor, means: torch.Tensor, noise: torch.Tensor) -> torch.Tensor:
    """Their logarithms, less a constant."""
    return -((actions - means) / noise).square().sum(1) / 2 - noise.log().sum()


def _array(tensor: torch.Tensor) -> Singles:
    return np.array(tensor.detach().float().cpu().numpy(), np.float32)
