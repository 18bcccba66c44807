"""The studio's routes. They serve its own page, and are no public interface."""

import asyncio
from collections.abc import AsyncIterator, Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Any, TypeVar

import msgspec
from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Mount, Route, WebSocketRoute
from starlette.staticfiles import StaticFiles

from pratfall.errors import PratfallError
from pratfall.storage import PathLike, replacing
from pratfall.studio import editor, maker
from pratfall.studio.library import MOST_KEPT_BYTES, MOST_UPLOAD_BYTES, Library
from pratfall.studio.models import Models
from pratfall.studio.sessions import Sessions

Value = TypeVar("Value")

PAGE = Path(__file__).parent / "page"
MOST_MESSAGE_BYTES = 2**16
GLB = "model/gltf-binary"
PAGE_TYPES = {
    ".html": "text/html; charset=utf-8",
    ".js": "text/javascript; charset=utf-8",
    ".css": "text/css; charset=utf-8",
    ".svg": "image/svg+xml",
    ".txt": "text/plain; charset=utf-8",
}


class PageFiles(StaticFiles):
    """With types of our own. The machine's may be any, and a browser refuses a script sent as plain text."""

    def file_response(self, full_path: PathLike, *args: Any, **options: Any) -> Response:
        response = super().file_response(full_path, *args, **options)
        response.headers["content-type"] = PAGE_TYPES.get(Path(full_path).suffix, "application/octet-stream")
        return response


class Routes:
    def __init__(self, library: Library) -> None:
        self._library, self._models = library, Models()
        self.sessions = Sessions(self._models)
        # Thumbnails have a thread of their own, so that a slider never waits for them.
        self._workshop, self._darkroom = (ThreadPoolExecutor(1, "pratfall-studio") for _ in range(2))
        self.app = Starlette(
            routes=[
                Route("/api/choices", self._choices),
                Route("/api/look", self._look, methods=["POST"]),
                Route("/api/models/{key}", self._model),
                Route("/api/exports/{key}", self._export),
                Route("/api/thumbnails/{item:path}", self._thumbnail),
                Route("/api/assets", self._assets),
                Route("/api/uploads/{batch:int}/{name}", self._upload, methods=["PUT"]),
                Route("/api/rig", self._rig, methods=["POST"]),
                Route("/api/profile", self._profile, methods=["POST"]),
                Route("/api/takes/{session}", self._take),
                WebSocketRoute("/api/playground", self.sessions.serve),
                Mount("/", PageFiles(directory=PAGE, html=True)),
            ],
            exception_handlers={PratfallError: self._refusal},
            lifespan=self._lifespan,
        )

    @asynccontextmanager
    async def _lifespan(self, _: Starlette) -> AsyncIterator[None]:
        yield
        for pool in (self._workshop, self._darkroom):
            pool.shutdown(wait=False, cancel_futures=True)
        await self.sessions.close()

    async def _refusal(self, _: Request, error: Exception) -> Response:
        """As a success, since a browser logs any other answer as a fault of the page."""
        return _json({"error": self._library.without_paths(str(error))}, {"x-refused": "1"})

    async def _choices(self, _: Request) -> Response:
        return _json(await self._work(maker.choices))

    async def _look(self, request: Request) -> Response:
        return _json(await self._work(maker.granted, await _read(request, maker.Wish)))

    async def _model(self, request: Request) -> Response:
        lod, draft = (
            {"1": 1, "2": 2}.get(request.query_params.get("lod", ""), 0),
            "draft" in request.query_params,
        )
        return Response(
            await self._work(self._models.glb, request.path_params["key"], lod, draft), media_type=GLB
        )

    async def _export(self, request: Request) -> Response:
        character = await self._work(maker.person_of, request.path_params["key"])
        return Response(await self._work(maker.exported, character), media_type=GLB)

    async def _thumbnail(self, request: Request) -> Response:
        picture = self._darkroom.submit(maker.thumbnail, request.path_params["item"])
        return Response(await asyncio.wrap_future(picture), media_type="image/png")

    async def _assets(self, _: Request) -> Response:
        folder, names = self._library.folder, await asyncio.to_thread(self._library.names)
        return _json({"folder": folder and folder.name, "names": names, "first": self._library.first})

    async def _upload(self, request: Request) -> Response:
        library, name = self._library, request.path_params["name"]
        most = min(MOST_UPLOAD_BYTES, MOST_KEPT_BYTES - library.uploaded_bytes)
        with (
            replacing(library.place_for(request.path_params["batch"], name)) as scratch,
            scratch.open("wb") as file,
        ):
            async for chunk in _chunks(request, most, name):
                file.write(chunk)
            library.uploaded_bytes += file.tell()
        return _json({})

    async def _rig(self, request: Request) -> Response:
        edits = await _read(request, editor.Edits)
        character, facts = await self._work(editor.rigged, self._library.file(edits.asset), edits)
        return _json(facts | {"model": self._models.key_of(character)})

    async def _profile(self, request: Request) -> Response:
        edits = await _read(request, editor.Edits)
        return _json({"text": await self._work(editor.save_profile, self._library.file(edits.asset), edits)})

    async def _take(self, request: Request) -> Response:
        return Response(await self.sessions.take(request.path_params["session"]), media_type=GLB)

    async def _work(self, work: Callable[..., Value], *arguments: Any) -> Value:
        return await asyncio.wrap_future(self._workshop.submit(work, *arguments))


def _json(value: object, headers: dict[str, str] | None = None) -> Response:
    encoded = msgspec.json.encode(value, enc_hook=lambda number: number.tolist())
    return Response(encoded, headers=headers, media_type="application/json")


async def _chunks(request: Request, most: int, what: str) -> AsyncIterator[bytes]:
    left, declared = most, request.headers.get("content-length", "0")
    refusal = PratfallError(f"{what} is over the {most / 2**20:.3g} MiB that the studio takes")
    if int(declared) > most:
        raise refusal
    async for chunk in request.stream():
        if (left := left - len(chunk)) < 0:
            raise refusal
        yield chunk


async def _read(request: Request, kind: type[Value]) -> Value:
    body = b"".join([chunk async for chunk in _chunks(request, MOST_MESSAGE_BYTES, "the request")])
    try:
        return msgspec.json.decode(body, type=kind)
    except (msgspec.DecodeError, RecursionError) as error:
        raise PratfallError(f"not a request that the studio takes: {error}") from None
