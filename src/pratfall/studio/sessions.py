"""Joins each page's WebSocket to its playground."""

import asyncio
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import Any, TypeVar

import msgspec
from starlette.websockets import WebSocket, WebSocketDisconnect

from pratfall.errors import PratfallError
from pratfall.studio.commands import AnyOrder
from pratfall.studio.models import Models
from pratfall.studio.playground import Playground

Result = TypeVar("Result")

FRAME, GRACE = 1 / 30, 20.0  # s between snapshots; for which a world waits for a page that was cut off
MOST_SESSIONS, MOST_WAITING = 8, 500  # worlds; orders
LEFT = (1000, 1001)  # the codes of a socket that was closed on purpose


class Sessions:
    def __init__(self, models: Models) -> None:
        self._models, self._thread = models, ThreadPoolExecutor(1, "pratfall-worlds")
        self.open: dict[str, Playground] = {}
        self._owners: dict[str, WebSocket] = {}

    async def close(self) -> None:
        while self.open:
            await self._call(self.open.popitem()[1].close)
        self._thread.shutdown()

    async def take(self, name: str) -> bytes:
        if name not in self.open:
            raise PratfallError("this page has no playground")
        return await self._call(self.open[name].take)

    async def serve(self, socket: WebSocket) -> None:
        name, waiting = socket.query_params.get("session", ""), list[AnyOrder | bytes]()
        await socket.accept()
        if name not in self.open and len(self.open) >= MOST_SESSIONS:
            await socket.close(1013, f"the studio has {MOST_SESSIONS} playgrounds open: close one")
            return
        playground, self._owners[name] = self.open.setdefault(name, Playground(self._models)), socket
        await self._call(playground.disconnect)
        listening = asyncio.create_task(_listen(socket, waiting))
        try:
            with suppress(WebSocketDisconnect, RuntimeError):
                await socket.send_json({"kind": "hello", "resumed": playground.started})
                await self._stream(
                    socket,
                    playground,
                    waiting,
                    lambda: self._owners.get(name) is socket and not listening.done(),
                )
        finally:
            await asyncio.wait([listening], timeout=1)
            left = listening.done() and not listening.exception() and listening.result() in LEFT
            listening.cancel()
            if self._owners.get(name) is socket:
                await self._call(playground.disconnect)
                asyncio.get_running_loop().call_later(0 if left else GRACE, self._release, name, socket)

    async def _stream(
        self,
        socket: WebSocket,
        playground: Playground,
        waiting: list[AnyOrder | bytes],
        wanted: Callable[[], bool],
    ) -> None:
        last = time.monotonic()
        while wanted():
            given, waiting[:], before, last = waiting[:], [], last, time.monotonic()
            for message in await self._call(playground.advance, last - before, given):
                await (
                    socket.send_bytes(message) if isinstance(message, bytes) else socket.send_json(message)
                )
            await asyncio.sleep(last + FRAME - time.monotonic())

    def _release(self, name: str, socket: WebSocket) -> None:
        if self._owners.get(name) is socket and name in self.open:
            del self._owners[name]
            self._thread.submit(self.open.pop(name).close)

    async def _call(self, work: Callable[..., Result], *arguments: Any) -> Result:
        return await asyncio.wrap_future(self._thread.submit(work, *arguments))


async def _listen(socket: WebSocket, waiting: list[AnyOrder | bytes]) -> int:
    """Returns the code with which the socket closed."""
    while (message := await socket.receive())["type"] == "websocket.receive":
        try:
            sound, text = message.get("bytes"), message.get("text")
            waiting.append(sound if sound is not None else msgspec.json.decode(text or "", type=AnyOrder))
            del waiting[MOST_WAITING:]
        except (msgspec.DecodeError, RecursionError) as error:
            await socket.send_json({"kind": "notice", "text": f"not an order: {error}"})
    return int(message.get("code", 1006))
