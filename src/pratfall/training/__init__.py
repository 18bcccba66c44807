"""The task that a tracking policy is trained on, with no learning library: episodes, rewards and rollouts."""
