"""Recognises a data set, a mesh or a tool by its name, and says what its terms allow."""

import re
from collections.abc import Iterable
from typing import Any

from pratfall.assets.tables import table
from pratfall.errors import PratfallError
from pratfall.model.credit import Credit
from pratfall.model.terms import Terms

LONGEST_PHRASE = 5  # words
LONGEST_TEXT = 4000  # characters that are read of each text


def rules_for(kind: str) -> list[dict[str, Any]]:
    return [rule for rule in table("assets", "licences")["rules"] if kind in rule.get("only", [kind])]


def phrases_in(texts: Iterable[str]) -> set[str]:
    """Each run of up to a few whole words, joined up, so that "Motion-X" is found and "MotionXYZ" is not."""
    words = re.findall(r"[^\W_]+", " ".join(text[:LONGEST_TEXT] for text in texts).lower())
    joined = {
        "".join(words[at : at + count]) for at in range(len(words)) for count in range(1, LONGEST_PHRASE + 1)
    }
    return joined | {phrase.rstrip("0123456789") for phrase in joined}


def is_named(rule: dict[str, Any], phrases: set[str]) -> bool:
    return any(re.sub(r"[\W_]+", "", word) in phrases for word in rule.get("words", ()))


def asset_credit(kind: str, source: str, licence: str, credit: str) -> Credit:
    phrases = phrases_in([source, licence, credit])
    is_marked = any("refused" in rule and is_named(rule, phrases) for rule in rules_for("mark"))
    return Credit(source, licence, credit, is_marked, kind)


def objection(credit: Credit) -> str | None:
    """Why its mesh may not be handed on, in a package or in a file."""
    phrases = phrases_in([credit.source, credit.licence, credit.credit])
    for rule in rules_for(credit.kind):
        if (reason := rule.get("refused") or rule.get("withheld")) and is_named(rule, phrases):
            return f"it is from {rule['source']}: {reason}"
    return None


def check_export(path: object, credits: Iterable[Credit], terms: Iterable[tuple[str, Terms | None]]) -> None:
    """Whatever writes a user's meshes to a file calls this first. `terms` are each model's, with its name."""
    for credit in (each for each in credits if each.kind != "motion"):
        if reason := objection(credit):
            raise PratfallError(
                f"{path}: the {credit.kind} {credit.source!r} cannot be exported, as {reason}"
            )
    for name, own in terms:
        # An export is a changed copy. Terms that withhold sharing must allow that in so many words.
        if own and (own.modification is False or (own.redistribution is False and own.modification is None)):
            raise PratfallError(
                f"{path}: {name} cannot be exported, as its own terms do not allow changed copies. "
                "`pratfall inspect` shows them."
            )
