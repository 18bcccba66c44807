"""Measuring motion capture for `fit_gait.py`."""
