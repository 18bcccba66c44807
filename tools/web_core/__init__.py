"""The web package's core: our own kernels, compiled to WebAssembly. `build_web_core.py` builds it."""
