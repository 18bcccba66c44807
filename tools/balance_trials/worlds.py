"""Every trial's world is made here, so that a whole report can be run with another policy."""

from contextvars import ContextVar
from pathlib import Path

from pratfall import World

POLICY: ContextVar[Path | bool] = ContextVar("policy", default=True)


def trial_world(seed: int = 0, assist: float = 0) -> World:
    return World(seed, assist=assist, policy=POLICY.get())
