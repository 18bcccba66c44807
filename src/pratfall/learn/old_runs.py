"""Opens a run of release 0.1.0, which trained a version 1 policy with Stable-Baselines3."""

from pathlib import Path

from pratfall.errors import PratfallError
from pratfall.learn.checkpoints import Run
from pratfall.model.policy import Policy, Singles

LAYERS = ("mlp_extractor.policy_net.0", "mlp_extractor.policy_net.2", "action_net")


def old_policy(path: Path, run: Run, state: dict[str, Singles], steps: int) -> Policy:
    """It cannot be trained further, since the task that it was learning is gone."""
    if steps > run.steps:
        raise PratfallError(
            f"{path}: this run has a version 1 policy, which cannot be trained beyond its {run.steps:,}"
            " steps. Train a tracking policy in another folder."
        )
    if any(f"{layer}.{part}" not in state for layer in LAYERS for part in ("weight", "bias")):
        raise PratfallError(f"{path}: its arrays are not those of a version 1 run")
    weights, biases = (tuple(state[f"{layer}.{part}"] for layer in LAYERS) for part in ("weight", "bias"))
    return Policy(weights, biases)
