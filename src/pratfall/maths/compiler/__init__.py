"""Compiles kernels with numba in a fraction of its usual time. All our use of its internals is here."""
