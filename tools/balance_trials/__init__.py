"""The trials that tools/report_balance.py runs."""
