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
from pratfall.studio.playground import Playground
from pratfall.studio.refusals import MissingError
from pratfall.studio.saving import Footage
from pratfall.studio.work_store import WorkStore

Result = TypeVar("Result")

FRAME = 1 / 30  # s between snapshots
KEEPING = 5.0  # s between the times that the scene is kept
GRACE = 20.0  # s for which a world waits for a page that was cut off
RELOAD = 10.0  # s for which a world waits for a page that was left on purpose
MOST_SESSIONS = 8  # worlds that are open at once
MOST_WAITING = 500  # orders from one page; any more are dropped
LEFT = (1000, 1001)  # the codes of a socket that was closed on purpose
TAKEN = 4001  # the code that tells a page that a copy of it has its world


class Sessions:
    def __init__(self, store: WorkStore, new_playground: Callable[[], Playground]) -> None:
        self._store, self._new_playground = store, new_playground
        self._thread = ThreadPoolExecutor(1, "pratfall-worlds")
        self.open: dict[str, Playground] = {}
        self._owners: dict[str, WebSocket] = {}

    async def close(self) -> None:
        while self.open:
            await self._keep(playground := self.open.popitem()[1])
            await self._call(playground.close)
        self._thread.shutdown()

    async def footage(self, name: str) -> Footage:
        if name not in self.open:
            raise MissingError("this page has no playground")
        return await self._call(self.open[name].footage)

    async def serve(self, socket: WebSocket) -> None:
        name, waiting = socket.query_params.get("session", ""), list[AnyOrder | bytes]()
        await socket.accept()
        if name not in self.open and len(self.open) >= MOST_SESSIONS:
            await socket.close(1013, f"the studio has {MOST_SESSIONS} playgrounds open: close one")
            return
        playground, self._owners[name] = self.open.setdefault(name, self._new_playground()), socket
        await self._call(playground.disconnect)
        listening = asyncio.create_task(_listen(socket, waiting))
        try:
            with suppress(WebSocketDisconnect, RuntimeError):
                await socket.send_json(await self._call(playground.greeting))
                await self._stream(
                    socket,
                    playground,
                    waiting,
                    lambda: self._owners.get(name) is socket and not listening.done(),
                )
                if self._owners.get(name) is not socket:
                    await socket.close(TAKEN)
        finally:
            await asyncio.wait([listening], timeout=1)
            left = listening.done() and not listening.exception() and listening.result() in LEFT
            listening.cancel()
            if self._owners.get(name) is socket:
                await self._call(playground.disconnect)
                asyncio.get_running_loop().call_later(RELOAD if left else GRACE, self._release, name, socket)
                await self._keep(playground)

    async def _stream(
        self,
        socket: WebSocket,
        playground: Playground,
        waiting: list[AnyOrder | bytes],
        wanted: Callable[[], bool],
    ) -> None:
        last, kept, complaint = time.monotonic(), time.monotonic(), None
        while wanted():
            given, waiting[:], before, last = waiting[:], [], last, time.monotonic()
            for message in await self._call(playground.advance, last - before, given):
                if isinstance(message, bytes):
                    await socket.send_bytes(message)
                else:  # with null for NaN, as JSON has none
                    await socket.send_text(msgspec.json.encode(message, enc_hook=float).decode())
            if last > kept + KEEPING:
                kept, trouble = last, await self._keep(playground)
                if trouble and not complaint:
                    await socket.send_json(complaint := {"kind": "notice", "text": trouble})
            await asyncio.sleep(last + FRAME - time.monotonic())

    async def _keep(self, playground: Playground) -> str | None:
        """Returns why its scene could not be."""
        try:
            if scene := await self._call(playground.scene_to_keep):
                await asyncio.to_thread(self._store.keep_scene, scene)
        except PratfallError as error:
            return f"This world will not outlast the server: {error}"
        return None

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
