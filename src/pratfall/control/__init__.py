"""Muscles, balance and getting up: kernels that read body states and write motor targets."""
