"""One page's running world. All its methods must be called from one thread."""

import time

import msgspec
import numpy as np

from pratfall.errors import PratfallError
from pratfall.face.live import LiveVisemes
from pratfall.loading.corrections import Corrections
from pratfall.model.recording import TICK_RATE
from pratfall.scenes.schema import LONGEST_SCENE, ActorEntry, Scene, SetTemperament
from pratfall.sim.recording.take import Take
from pratfall.studio import commands, verbs
from pratfall.studio.library import Edits, Library
from pratfall.studio.models import Models
from pratfall.studio.refusals import MissingError
from pratfall.studio.reports import Message, Reporter
from pratfall.studio.sandbox import PLAYER, Sandbox, cut, first_scene, is_worked
from pratfall.studio.saving import Footage
from pratfall.studio.tools import Tools
from pratfall.studio.work_store import WorkStore

MOST_TICKS = 4  # at once. A world that is too heavy runs slowly, and does not fall behind.
TAKE_SECONDS = 60.0  # a new take starts after this long, and only the newest two are kept
TAKE_POSES = 200_000  # actors times ticks, after which a new take starts sooner
REPLAY_SLICE = 0.1  # s of replaying at a time, for which other worlds wait
REPLAY_RECORDED = 15.0  # s at the end of a replay that are recorded


class Playground:
    def __init__(self, models: Models, library: Library, store: WorkStore) -> None:
        self._models, self._library, self._store = models, library, store
        self._rate, self._owed, self._changed = 1.0, 0.0, False
        self._sandbox: Sandbox | None = None
        self._reporter: Reporter | None = None
        self._takes: list[tuple[float, Take]] = []  # with the time at which each began
        self._ears = LiveVisemes()
        self._kept: object = None  # tells whether the scene has changed since it was last kept
        self._stands_in = False  # for a kept world that could not be brought back, and may yet be

    def greeting(self) -> Message:
        scene = self._sandbox.scene if self._sandbox else self._store.scene
        return {"kind": "hello", "resumed": self._sandbox is not None, "worked": is_worked(scene)}

    def close(self) -> None:
        if self._sandbox:
            self._sandbox.world.close()
        self._sandbox, self._reporter, self._takes = None, None, []

    def disconnect(self) -> None:
        """The next connection is told everything afresh."""
        self._reporter, self._changed = None, True
        if self._sandbox and not self._sandbox.behind:
            self._sandbox.let_go()

    def scene_to_keep(self) -> Scene | None:
        """None if it has not changed, or has grown too long for a scene."""
        if self._sandbox is None or (scene := self._sandbox.so_far()).seconds > LONGEST_SCENE:
            return None
        if self._stands_in and not is_worked(scene):
            return None
        kept, self._kept = self._kept, scene
        return None if scene == kept else scene

    def footage(self) -> Footage:
        if self._sandbox is None or not self._takes:
            raise MissingError("the playground has not started")
        began, take = self._takes[0]
        return Footage(self._sandbox.so_far(), take._so_far(), began, self._sandbox.selected.name)

    def advance(self, seconds: float, given: list[commands.AnyOrder | bytes]) -> list[Message]:
        messages: list[Message] = []
        for order in given:
            try:
                self._obey(order)
            except PratfallError as error:
                messages.append({"kind": "notice", "text": self._library.without_paths(str(error))})
            if not isinstance(order, bytes) and order.ticket is not None:
                messages.append({"kind": "done", "ticket": order.ticket})
        if (sandbox := self._sandbox) and sandbox.behind:
            return messages + self._replay(sandbox)
        if sandbox is None:
            return messages
        reporter = self._reporter = self._reporter or Reporter(sandbox, self._models)
        ticks, self._owed = divmod(min(self._owed + seconds * self._rate * TICK_RATE, MOST_TICKS), 1)
        self._renew_takes(sandbox)
        for _ in range(int(ticks)):
            sandbox.step()
            reporter.measure()
        if ticks or self._changed:
            messages += reporter.news(self._takes[0][0], self._rate < 0.5)
        self._changed = False
        return messages

    def _replay(self, sandbox: Sandbox) -> list[Message]:
        """Catches up with its scene, a slice at a time."""
        until, world, end = time.monotonic() + REPLAY_SLICE, sandbox.world, sandbox.scene.seconds
        try:
            while sandbox.behind and time.monotonic() < until:
                if world.time > end - REPLAY_RECORDED:
                    self._renew_takes(sandbox)
                sandbox.step()
        except PratfallError as error:
            self._begin(cut(sandbox.scene, world.time))
            return [{"kind": "notice", "text": f"The world could not be replayed to its end: {error}"}]
        del sandbox.events[:-40]
        if not sandbox.behind:
            sandbox.let_go()
        return [{"kind": "replaying", "share": world.time / end}]

    def _obey(self, order: commands.AnyOrder | bytes) -> None:
        if isinstance(order, commands.Start):
            self._start(order)
        elif isinstance(order, commands.Clock):
            self._rate = order.rate
        elif isinstance(order, commands.Listen):
            self._ears = LiveVisemes(order.rate)
        elif self._sandbox and not self._sandbox.behind:
            self._act(self._sandbox, order)

    def _start(self, order: commands.Start) -> None:
        kept, trouble = self._store.scene if order.resume else None, None
        try:
            # An untouched world is brought back only for its model, as the maker may have a newer person.
            if kept and (is_worked(kept) or any(actor.model for actor in kept.actors)):
                self._begin(kept if is_worked(kept) else cut(kept, 0))
                return
        except PratfallError as error:
            trouble = PratfallError(f"The last world could not be brought back: {error}")
        self._begin(first_scene(self._player(order.player), order.distance))
        self._stands_in = trouble is not None
        if trouble:
            raise trouble

    def _player(self, given: str | Edits | None) -> ActorEntry:
        if isinstance(given, Edits):
            changes = msgspec.convert(given, Corrections, from_attributes=True)
            file = str(self._library.file(given.asset))
            return ActorEntry(PLAYER, model=file, corrections=None if changes == Corrections() else changes)
        if given is None and self._sandbox is None:
            raise PratfallError("a world needs a player")
        return (
            self._sandbox.scene.actors[0] if self._sandbox and not given else ActorEntry(PLAYER, look=given)
        )

    def _begin(self, scene: Scene) -> None:
        sandbox = Sandbox(scene)
        self.close()
        self._sandbox, self._tools, self._changed = sandbox, Tools(sandbox), True

    def _act(self, sandbox: Sandbox, order: commands.AnyOrder | bytes) -> None:
        self._changed |= not isinstance(order, bytes | commands.Steer | commands.Pull)
        match order:
            case bytes():
                sandbox.player.set_visemes(self._ears.feed(order))
            case commands.Rewind():
                self._begin(cut(sandbox.scene, min(order.time, sandbox.world.time)))
            case commands.Steer():
                sandbox.steer(order.x, order.z)
            case commands.Use():
                self._tools.use(order)
            case commands.Pull():
                self._tools.pull(order.ray and (np.array(order.ray[0]), np.array(order.ray[1])))
            case commands.Select():
                sandbox.select(order.name)
            case commands.Act():
                verbs.act(sandbox, sandbox.player if order.player else sandbox.selected, order.verb)
            case commands.Direct():
                sandbox.do(SetTemperament(0, sandbox.selected.name, order.temperament))
            case commands.Bus():
                sandbox.use_bus(order.action)
            case commands.Gather():
                sandbox.gather(order.count)
            case commands.Say():
                sandbox.say()
            case commands.Step():
                self._owed += 1

    def _renew_takes(self, sandbox: Sandbox) -> None:
        """Two overlap, so that there is always a good stretch to save and memory stays bounded."""
        longest = min(TAKE_SECONDS, TAKE_POSES / TICK_RATE / len(sandbox.world._actors))
        if not self._takes or self._takes[-1][1].duration > longest:
            self._takes = [*self._takes[-1:], (sandbox.world.time, sandbox.world.record())]
