"""The task that policies are trained on, with no learning library: episodes, rewards and rollouts."""
