"""Clips, the gait model and motion matching."""
