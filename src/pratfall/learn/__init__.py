"""Gymnasium environments on the drill, and training a policy on it. Its libraries are in the learn extra."""
