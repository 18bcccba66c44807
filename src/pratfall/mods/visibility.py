"""A server's two questions: whether a look is in order, and what each viewer sees of it."""

from collections.abc import Sequence
from typing import NamedTuple

from pratfall.errors import PratfallError, checked_flag, checked_integer
from pratfall.model.look import Look, Worn
from pratfall.model.rules import WorldRules
from pratfall.mods.approvals import State
from pratfall.mods.registry import Mods
from pratfall.wardrobe.fallback import is_here, named, wearable
from pratfall.wardrobe.words import listed_word


class Verdict(NamedTuple):
    look: Look  # with each unknown item as its slot's default, and without listed words
    problems: list[str]  # none if everyone will see it as it was sent
    states: dict[str, State]  # of each mod's item in it


def check_look(look: Look | bytes, mods: Mods, *, words: Sequence[str] = ()) -> Verdict:
    """Check a look against the lockfile and the approvals: see docs/mods.md.

    `words` add to the word filter. Bytes that are no look raise an error.
    """
    if not isinstance(mods, Mods):
        raise PratfallError(f"mods must be a Mods, not {mods!r}")
    if not isinstance(words, list | tuple) or not all(isinstance(word, str) for word in words):
        raise PratfallError(f"words must be a list of texts, not {words!r}")
    items = mods.items
    given = look if isinstance(look, Look) else Look.from_bytes(look)

    def is_known(worn: Worn) -> bool:
        return items[worn.item][0] == worn.slot if worn.item in items else _is_ours(worn)

    outfit = list(map(named, given.outfit))
    states = {
        w.item: mods.approvals.state(items[w.item][1]) for w in outfit if w.item in items and is_known(w)
    }
    problems = [f"{worn.item} is not in the lockfile as {worn.slot}" for worn in outfit if not is_known(worn)]
    problems += [f"{name} is {state}" for name, state in states.items() if state != "approved"]
    problems += [
        f"the text on {w.item} has a listed word" for w in outfit if w.text and listed_word(w.text, words)
    ]
    return Verdict(wearable(given, is_known, words, mods._home), problems, states)


def visible_look(
    look: Look | bytes,
    mods: Mods,
    rules: WorldRules,
    *,
    age: int | None = None,
    owner: bool = False,
    words: Sequence[str] = (),
) -> Look:
    """Return the look to send to one viewer, with defaults for the items that they may not see.

    `age` is the viewer's, if it is known. `owner` is for the viewer whose look it is.
    """
    if not isinstance(rules, WorldRules):
        raise PratfallError(f"rules must be a WorldRules, not {rules!r}")
    verdict, years = (
        check_look(look, mods, words=words),
        None if age is None else checked_integer("age", age, 0, 200),
    )
    if checked_flag("owner", owner):
        return look if isinstance(look, Look) else Look.from_bytes(look)
    if rules.shows_unapproved(years):
        return verdict.look
    approved = [name for name, state in verdict.states.items() if state == "approved"]
    return wearable(verdict.look, lambda worn: _is_ours(worn) or worn.item in approved, home=mods._home)


def _is_ours(worn: Worn) -> bool:
    """A mod's item that this process has merely loaded is not."""
    return ":" not in worn.item and is_here(worn)
