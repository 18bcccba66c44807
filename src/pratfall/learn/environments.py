"""The training episodes as Gymnasium's single and vector environments."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

import gymnasium
import numpy as np
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import NDArray

from pratfall.errors import PratfallError
from pratfall.learn.spaces import spaces
from pratfall.model.policy import Singles
from pratfall.model.tracking import ACTION_COUNT
from pratfall.training.episodes import Episodes
from pratfall.training.tracking_rewards import TERMS

Maker = Callable[[int, np.random.Generator], Episodes]
Info = dict[str, Any]
Flags = NDArray[np.bool_]


def _checked(actions: Singles, shape: tuple[int, ...]) -> Singles:
    with suppress(TypeError, ValueError):
        if (given := np.asarray(actions, float)).shape == shape and np.isfinite(given).all():
            return given.clip(-1, 1).astype(np.float32)
    raise PratfallError(f"an action must be an array of finite numbers, of the shape {shape}")


class _Running:
    np_random: np.random.Generator
    _make: Maker
    _running: Episodes | None = None

    def close(self, **_: Any) -> None:
        self._running = None

    @property
    def _episodes(self) -> Episodes:
        if self._running is None:
            raise PratfallError("reset the environment first")
        return self._running

    def _begin(self, count: int, afresh: bool) -> None:
        if self._running and not afresh:
            self._running.restart(range(count))
        else:
            self._running = self._make(count, self.np_random)


class BalanceEnv(_Running, gymnasium.Env[Singles, Singles]):
    def __init__(self, make: Maker) -> None:
        self._make, (self.observation_space, self.action_space) = make, spaces()

    def reset(self, *, seed: int | None = None, options: Info | None = None) -> tuple[Singles, Info]:
        super().reset(seed=seed)
        self._begin(1, seed is not None)
        return self._episodes.observations()[0][0], {}

    def step(self, action: Singles) -> tuple[Singles, float, bool, bool, Info]:
        result = self._episodes.step(_checked(action, (ACTION_COUNT,))[None])
        senses, info = (
            self._episodes.observations()[0],
            dict(zip(TERMS, result.terms[0].tolist(), strict=True)),
        )
        return senses[0], float(result.rewards[0]), bool(result.fell[0]), bool(result.timed_out[0]), info


class BalanceVectorEnv(_Running, VectorEnv[Singles, Singles, NDArray[Any]]):
    """The step after the end of an episode begins the next."""

    def __init__(self, num_envs: int, make: Maker) -> None:
        self._make, self.num_envs, self._ended = make, num_envs, np.zeros(num_envs, bool)
        self.metadata = {"autoreset_mode": AutoresetMode.NEXT_STEP}
        self.single_observation_space, self.single_action_space = spaces()
        self.observation_space, self.action_space = (batch_space(each, num_envs) for each in spaces())

    def reset(self, *, seed: int | None = None, options: Info | None = None) -> tuple[Singles, Info]:
        super().reset(seed=seed)
        self._begin(self.num_envs, seed is not None)
        self._ended = np.zeros(self.num_envs, bool)
        return self._episodes.observations()[0], {}

    def step(self, actions: Singles) -> tuple[Singles, NDArray[Any], Flags, Flags, Info]:
        result = self._episodes.step(_checked(actions, (self.num_envs, ACTION_COUNT)))
        self._episodes.restart(np.flatnonzero(self._ended).tolist())
        going, senses = ~self._ended, self._episodes.observations()[0]
        self._ended = (result.fell | result.timed_out) & going
        info: Info = {}
        for name, values in zip(TERMS, result.terms.T, strict=True):
            info |= {name: values * going, f"_{name}": going}
        return senses, result.rewards * going, result.fell & going, result.timed_out & going, info
