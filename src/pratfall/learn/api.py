"""The two public functions, which check their arguments before they load any library of the learn extra."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import Any

from pratfall.batch.pools import open_pool
from pratfall.character import Character, load
from pratfall.errors import PratfallError, checked_integer, checked_number, checked_path
from pratfall.model.skills import SKILLS
from pratfall.motion.database_file import open_database
from pratfall.motion.default_database import default_database
from pratfall.storage import PathLike, check_writable
from pratfall.training.bodies import usual_cast
from pratfall.training.tracking_episodes import PUSHES, TrackingEpisodes

MOST_BODIES = 1024  # in a vector environment
MOST_ROLLOUTS = 256  # in a round
HARDEST_PUSH = 20.0  # N·s/kg
USUAL_STEPS = 6_000_000


def balance_env(
    count: int | None = None,
    *,
    bodies: Sequence[Character] | None = None,
    pushes: tuple[float, float] = PUSHES,
    motion: PathLike | None = None,
) -> Any:
    """A Gymnasium `Env` or, given a `count`, a `VectorEnv`. See docs/learning.md.

    Each episode takes one of `bodies`. `pushes` are the least and the greatest, in N·s/kg.
    """
    count = None if count is None else checked_integer("count", count, 1, MOST_BODIES)
    if not isinstance(pushes, list | tuple) or len(pushes) != 2:
        raise PratfallError(f"pushes must be the least and the greatest, in N·s/kg, not {pushes!r}")
    least, most = sorted(checked_number("pushes", each, 0, HARDEST_PUSH) for each in pushes)
    if bodies is not None and not (
        isinstance(bodies, list | tuple) and bodies and all(map(_balances, bodies))
    ):
        raise PratfallError(f"bodies must be a list of humanoid characters with ragdolls, not {bodies!r}")
    with _needing_extra():
        from pratfall.learn.environments import BalanceEnv, BalanceVectorEnv
    database = default_database() if motion is None else open_database(checked_path("motion", motion))
    make = partial(
        TrackingEpisodes, cast=tuple(bodies or usual_cast()), database=database, pushes=(least, most)
    )
    return BalanceEnv(make) if count is None else BalanceVectorEnv(count, make)


def learn_policy(
    out: PathLike,
    *,
    skill: str = "tracking",
    steps: int = USUAL_STEPS,
    seed: int = 0,
    motion: PathLike | None = None,
    clips: PathLike | None = None,
    models: Sequence[PathLike] = (),
    start: PathLike | None = None,
    rollouts: int = 2,
    workers: int | None = None,
    scheduler: str | None = None,
) -> dict[str, Any]:
    """Train a policy in the folder `out`, or go on with the one there, until it has had `steps` of 1/30 s.

    Each round has `rollouts` jobs, which run where those of `run_batch` do. See docs/learning.md.
    """
    folder, given = checked_path("out", out), {"motion": motion, "clips": clips, "start": start}
    matched, played, earlier = (
        None if each is None else checked_path(name, each) for name, each in given.items()
    )
    if not isinstance(skill, str) or skill not in SKILLS:
        raise PratfallError(f"skill must be one of {', '.join(SKILLS)}, not {skill!r}")
    steps, seed = checked_integer("steps", steps, 1), checked_integer("seed", seed)
    rollouts, pool = checked_integer("rollouts", rollouts, 1, MOST_ROLLOUTS), open_pool(workers, scheduler)
    for file in filter(None, (matched, played)):
        for credit in open_database(file).credits:
            if credit.non_commercial:
                raise PratfallError(
                    f"{file}: it holds {credit.source}, so a policy learned on it could not be shipped"
                )
    if not isinstance(models, list | tuple):
        raise PratfallError(f"models must be a list of files, not {models!r}")
    bodies = [checked_path("models", each) for each in models]
    for file in bodies:
        if not _balances(load(file)):
            raise PratfallError(f"{file}: it is no humanoid with a ragdoll, so it cannot learn to walk")
    with _needing_extra():
        import onnx  # noqa: F401 - so that its lack shows before the work, and not after

        from pratfall.learn.training import CHECKPOINT, Plan, train
    check_writable(folder / CHECKPOINT)
    return train(folder, Plan(steps, seed, matched, played, bodies, earlier, rollouts, skill), pool)


def _balances(body: object) -> bool:
    figure = body._figure if isinstance(body, Character) else None
    return bool(figure and figure.walks and figure.simulated)


@contextmanager
def _needing_extra() -> Iterator[None]:
    try:
        yield
    except ModuleNotFoundError as error:
        raise PratfallError(
            f"{error.name} is missing. It is in the learn extra: pip install 'pratfall[learn]'"
        ) from None
