"""Recognises the data set that a clip is from, and refuses those that a commercial game cannot ship."""

import re
from dataclasses import replace
from pathlib import Path
from typing import Any

from pratfall.assets.licences import is_named, phrases_in, rules_for
from pratfall.errors import PratfallError
from pratfall.model.clip import Clip
from pratfall.model.credit import Credit
from pratfall.rigging.bone_names import plain
from pratfall.storage import plain_name


def credit_for(clip: Clip, path: Path, stated: dict[str, str], non_commercial: bool) -> Credit:
    """`stated` is the user's own source, licence and credit. They add to a rule, and lift no refusal."""
    phrases = phrases_in([*path.parts, *stated.values()])
    bones, name = [plain(bone) for bone in clip.skeleton.names], plain_name(path).stem.lower()
    rule: dict[str, Any] = next(
        (rule for rule in rules_for("motion") if _fits(rule, phrases, bones, name)),
        {},
    )
    found = (
        Credit(rule["source"], rule["licence"], rule.get("credit", ""), "refused" in rule)
        if rule
        else clip.credit
    )
    found = clip.credit if clip.credit.non_commercial else found
    if found.non_commercial and not non_commercial:
        reason = rule.get("refused", "it is marked as non-commercial")
        raise PratfallError(
            f"it is from {found.source}: {reason}. Pass --non-commercial to use it and mark the outputs."
        )
    added: dict[str, Any] = {
        key: text for key, text in stated.items() if getattr(found, key) in ("", "unknown")
    }
    return replace(found, **added)


def credit_of(word: str) -> Credit:
    """Of a data set that we know to be free to ship."""
    rule = next(rule for rule in rules_for("motion") if word in rule.get("words", ()))
    return Credit(rule["source"], rule["licence"], rule["credit"])


def _fits(rule: dict[str, Any], phrases: set[str], bones: list[str], name: str) -> bool:
    if is_named(rule, phrases):
        return True
    shaped = "bones" in rule and all(
        any(bone.endswith(plain(each)) for bone in bones) for each in rule["bones"]
    )
    return shaped and bool(re.search(rule.get("files", ""), name))
