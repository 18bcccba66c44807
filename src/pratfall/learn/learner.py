"""Stable-Baselines3's PPO, fed with rollouts that were made elsewhere."""

from collections.abc import Mapping

import numpy as np
import torch
from stable_baselines3 import PPO
from stable_baselines3.common.logger import Logger

from pratfall.drill.rollouts import BODIES, STEPS
from pratfall.learn.spaces import spaces
from pratfall.maths.arrays import Floats
from pratfall.model.policy import Policy, Singles

WIDTHS, CRITIC_WIDTHS = [128, 128], [256, 128]
DISCOUNT, TRACE = 0.97, 0.9  # for each step: a stumble is decided within a second or two
REWARD_SCALE = 0.05  # so that values are about 1
FIRST_RATE, LAST_RATE, FIRST_NOISE = 4e-4, 4e-5, 0.22
EPOCHS, MINIBATCH, MOST_DIVERGENCE = 5, 1024, 0.03
MOMENTS = ("step", "exp_avg", "exp_avg_sq")  # Adam's


class Learner:
    def __init__(self, rollouts: int) -> None:
        shape = {"pi": WIDTHS, "vf": CRITIC_WIDTHS}
        ppo = self._ppo = PPO(
            "MlpPolicy",
            None,
            n_steps=STEPS,
            batch_size=MINIBATCH,
            n_epochs=EPOCHS,
            gamma=DISCOUNT,
            gae_lambda=TRACE,
            target_kl=MOST_DIVERGENCE,
            normalize_advantage=False,
            policy_kwargs={
                "net_arch": shape,
                "activation_fn": torch.nn.ReLU,
                "log_std_init": np.log(FIRST_NOISE),
            },
            device="cpu",
            _init_setup_model=False,
        )
        ppo.observation_space, ppo.action_space, ppo.n_envs = *spaces(), rollouts * BODIES
        ppo._setup_model()
        ppo.set_logger(Logger(None, []))

    @property
    def policy(self) -> Policy:
        layers = [*self._ppo.policy.mlp_extractor.policy_net[::2], self._ppo.policy.action_net]
        return Policy(
            tuple(_array(each.weight) for each in layers), tuple(_array(each.bias) for each in layers)
        )

    @property
    def noise(self) -> list[float]:
        return list(np.exp(_array(self._ppo.policy.log_std)).tolist())

    def learn(self, arrays: Mapping[str, Floats], done: float) -> None:
        """From rollouts of its present policy, side by side. `done` is the share of the run that is over."""
        ppo, buffer, senses = self._ppo, self._ppo.rollout_buffer, torch.from_numpy(arrays["senses"])
        began = np.vstack([np.ones_like(arrays["fell"][:1]), arrays["fell"]])
        buffer.reset()
        with torch.no_grad():
            for step, actions in enumerate(arrays["actions"]):
                values, likelihoods, _ = ppo.policy.evaluate_actions(senses[step], torch.from_numpy(actions))
                rewards = arrays["rewards"][step] * REWARD_SCALE
                buffer.add(arrays["senses"][step], actions, rewards, began[step], values, likelihoods)
            buffer.compute_returns_and_advantage(ppo.policy.predict_values(senses[-1]), began[-1])
        # An action that had no effect teaches only the critic.
        heeded = arrays["authorities"] > 0
        own = buffer.advantages[heeded]
        buffer.advantages = (buffer.advantages - own.mean()) / (own.std() + 1e-8) * heeded
        ppo.lr_schedule = lambda _: FIRST_RATE + (LAST_RATE - FIRST_RATE) * done
        ppo.train()

    def state(self) -> dict[str, Singles]:
        """The networks and the optimiser."""
        found, moments = {}, self._ppo.policy.optimizer.state
        for name, value in self._ppo.policy.named_parameters():
            found[name] = _array(value)
            for moment in MOMENTS:
                usual = torch.zeros(() if moment == "step" else value.shape)
                found[f"{name}.{moment}"] = _array(moments.get(value, {}).get(moment, usual))
        return found

    def restore(self, state: Mapping[str, Singles]) -> None:
        for name, value in self._ppo.policy.named_parameters():
            value.data = torch.tensor(state[name])
            self._ppo.policy.optimizer.state[value] = {
                each: torch.tensor(state[f"{name}.{each}"]) for each in MOMENTS
            }


def _array(tensor: torch.Tensor) -> Singles:
    return np.array(tensor.detach().numpy(), np.float32)
