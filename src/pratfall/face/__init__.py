"""Expressions, speech and gaze."""
