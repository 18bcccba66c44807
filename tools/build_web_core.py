"""Compiles the animation and the controllers to WebAssembly for the web package, and writes its bindings."""

from pathlib import Path

from web_core.bindings import bindings
from web_core.compiler import compiled
from web_core.host import asking_the_page
from web_core.kernels import EXPORTS

from pratfall.motion.frames import FrameRow

CORE = Path(__file__).resolve().parents[1] / "web/src/lib/core"
BINDINGS = bindings(EXPORTS, [FrameRow])

if __name__ == "__main__":
    (CORE / "bindings.ts").write_text(BINDINGS, "utf-8")
    with asking_the_page():
        (CORE / "core.wasm").write_bytes(compiled(EXPORTS))
