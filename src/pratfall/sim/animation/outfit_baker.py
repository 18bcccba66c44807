"""A change of outfit in a running world. The body changes at once, and the meshes are baked on a worker."""

from concurrent.futures import Future, ThreadPoolExecutor

from pratfall.character import Character


class OutfitBaker:
    def __init__(self) -> None:
        self._worker = ThreadPoolExecutor(1, "pratfall-bake")  # its thread starts with the first job
        self._latest: dict[int, Future[Character]] = {}  # by slot

    def bake(self, slot: int, character: Character) -> Future[Character]:
        """An earlier bake for this actor that has not begun is cancelled."""
        if slot in self._latest:
            self._latest[slot].cancel()
        self._latest[slot] = self._worker.submit(_baked, character)
        return self._latest[slot]

    def close(self) -> None:
        self._worker.shutdown(wait=False, cancel_futures=True)


def _baked(character: Character) -> Character:
    character._figure.lods()
    return character
