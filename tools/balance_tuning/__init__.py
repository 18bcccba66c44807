"""The trials, scores and ranges with which tools/tune_balance.py tunes the balance controller."""
