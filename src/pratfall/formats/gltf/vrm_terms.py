"""A file's terms of use. Where it states one thing twice, the stricter counts."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any
from urllib.parse import parse_qs

from pratfall.formats.gltf import extras, schema
from pratfall.model.stage import Stage
from pratfall.model.terms import Terms

USERS, VIOLENCE, SEX = "avatarPermission", "allowExcessivelyViolentUsage", "allowExcessivelySexualUsage"
SALES, CREDIT, SHARING, CHANGES = "commercialUsage", "creditNotation", "allowRedistribution", "modification"
# VRM 1.0's settings, each from its strictest value, which is also its default. A level is a place in these.
SETTINGS: dict[str, tuple[object, ...]] = {
    USERS: ("onlyAuthor", "onlySeparatelyLicensedPerson", "everyone"),
    VIOLENCE: (False, True),
    SEX: (False, True),
    SALES: ("personalNonProfit", "personalProfit", "corporation"),
    "allowPoliticalOrReligiousUsage": (False, True),
    "allowAntisocialOrHateUsage": (False, True),
    CREDIT: ("required", "unnecessary"),
    SHARING: (False, True),
    CHANGES: ("prohibited", "allowModification", "allowModificationRedistribution"),
}
# In the next two, a key gives a setting, and the level for each word. Any other word is the strictest.
OLD_KEYS = {  # version 0.x's, in its own spelling
    "allowedUserName": (USERS, {"ExplicitlyLicensedPerson": 1, "Everyone": 2}),
    "violentUssageName": (VIOLENCE, {"Allow": 1}),
    "sexualUssageName": (SEX, {"Allow": 1}),
    "commercialUssageName": (SALES, {"Allow": 1}),  # as UniVRM migrates it
}
HUB_KEYS = {  # VRoid Hub states its terms in the link itself
    "allowed_to_use_user": (USERS, {"everyone": 2}),
    "characterization_allowed_user": (USERS, {"everyone": 2}),
    "violent_expression": (VIOLENCE, {"allow": 1}),
    "sexual_expression": (SEX, {"allow": 1}),
    "corporate_commercial_use": (SALES, {"allow": 2, "disallow": 1}),
    "personal_commercial_use": (SALES, {"profit": 2, "allow": 2}),
    "credit": (CREDIT, {"unnecessary": 1}),
    "redistribution": (SHARING, {"allow": 1}),
    "modification": (CHANGES, {"allow": 2}),
}
HUB = re.compile(r"https?://hub\.vroid\.com/", re.IGNORECASE)
COMMONS = re.compile(r"https?://(?:www\.)?creativecommons\.org/(?:licenses/([a-z-]+)|publicdomain/zero)")
COMMONS_NAMES = ("CC_BY", "CC_BY_NC", "CC_BY_SA", "CC_BY_NC_SA", "CC_BY_ND", "CC_BY_NC_ND")
NO_AUTHOR = "Unknown"

Statement = tuple[str, int, bool]  # a setting, the most that it allows, and whether it grants that much


def file_terms(document: schema.Document, stage: Stage) -> Terms:
    """A file of ours has its source's, unless its VRM meta has since been made stricter."""
    new, old = (document.extensions.get(name) for name in ("VRMC_vrm", "VRM"))
    saved = next((skin.makeup.terms for skin in stage.skins if skin.makeup and skin.makeup.terms), None)
    saved = saved and _narrowed(saved)
    if new is None and old is None:
        return saved or Terms(licence=document.asset.copyright or "")
    meta = found if isinstance(found := extras.field(old if new is None else new, "meta"), dict) else {}
    own = _old_terms(meta) if new is None else _new_terms(meta)
    if saved is None:
        return own
    if is_stricter(own, saved) or set(licence_links(own)) - set(licence_links(saved)):
        both = {
            name: SETTINGS[name][min(level, _levels(saved)[name])] for name, level in _levels(own).items()
        }
        return _new_terms(meta | both)
    added = (name for name in own.authors if name not in (*saved.authors, NO_AUTHOR))
    return replace(saved, authors=(*saved.authors, *added))


def licence_settings(terms: Terms) -> dict[str, Any]:
    """VRM 1.0's. What the terms do not plainly allow is withheld."""
    return {name: SETTINGS[name][level] for name, level in _levels(terms).items()}


def is_stricter(terms: Terms, than: Terms) -> bool:
    """In any one setting."""
    return any(level < _levels(than)[name] for name, level in _levels(terms).items())


def licence_links(terms: Terms) -> list[str]:
    """To the conditions that VRM 1.0's settings cannot hold, such as sharing alike."""
    name, links = terms.stated.get("licenseName"), _links(terms.stated)
    if name in COMMONS_NAMES:
        links.append(f"https://creativecommons.org/licenses/{name[3:].lower().replace('_', '-')}/4.0/")
    return list(dict.fromkeys(links))


def _new_terms(meta: dict[str, Any]) -> Terms:
    authors = tuple(map(str, meta["authors"])) if isinstance(meta.get("authors"), list) else ()
    sales, sharing, changes = (_level(name, meta.get(name)) > 0 for name in (SALES, SHARING, CHANGES))
    title, licence = str(meta.get("name", "")), str(meta.get("licenseUrl", ""))
    return _narrowed(Terms(title, authors, licence, sales, sharing, changes, meta))


def _old_terms(meta: dict[str, Any]) -> Terms:
    name, links = str(meta.get("licenseName") or ""), _links(meta)
    authors = (str(meta["author"]),) if meta.get("author") else ()
    licence = " ".join(links if name in ("Other", "") and links else [name, *links])
    return _narrowed(Terms(str(meta.get("title", "")), authors, licence, stated=meta))


def _narrowed(terms: Terms) -> Terms:
    """Its three rights, as far as all that it states allows them."""
    stated = _stated_levels(terms.stated)

    def right(name: str, given: bool | None) -> bool | None:
        return given if name not in stated else given is not False and stated[name] > 0

    return replace(
        terms,
        commercial_use=right(SALES, terms.commercial_use),
        redistribution=right(SHARING, terms.redistribution),
        modification=right(CHANGES, terms.modification),
    )


def _levels(terms: Terms) -> dict[str, int]:
    levels = dict.fromkeys(SETTINGS, 0) | _stated_levels(terms.stated)
    rights = {SALES: terms.commercial_use, SHARING: terms.redistribution, CHANGES: terms.modification}
    levels |= {name: 0 for name, right in rights.items() if not right}
    if not terms.redistribution and CHANGES not in terms.stated:
        levels[CHANGES] = min(levels[CHANGES], 1)
    return levels


def _stated_levels(meta: Mapping[str, Any]) -> dict[str, int]:
    """Of those settings that it grants or forbids."""
    said = list(_statements(meta))
    known = {name for name, level, grants in said if grants or not level}
    return {name: min(level for each, level, _ in said if each == name) for name in known}


def _statements(meta: Mapping[str, Any]) -> Iterator[Statement]:
    yield from ((name, _level(name, meta[name]), True) for name in SETTINGS if name in meta)
    for key, (name, words) in OLD_KEYS.items():
        yield from [(name, words.get(str(meta[key]), 0), True)] if key in meta else ()
    if (licence := meta.get("licenseName")) == "Redistribution_Prohibited":
        yield SHARING, 0, True
    elif licence in ("CC0", *COMMONS_NAMES):
        yield from _commons(licence.lower().split("_"))
    for link in _links(meta):
        if found := COMMONS.match(link):
            yield from _commons((found[1] or "").split("-"))
        for key, values in parse_qs(link.replace("&amp;", "&").partition("?")[2].partition("#")[0]).items():
            if key in HUB_KEYS:
                name, words = HUB_KEYS[key]
                grants = name in (SHARING, CHANGES) and bool(HUB.match(link))
                level = min(words.get(value.lower(), 0) for value in values)
                yield name, level, grants
                yield from [(CHANGES, 1, False)] if name == SHARING and not level else ()


def _commons(parts: list[str]) -> list[Statement]:
    return [
        (SHARING, 1, True),
        (CHANGES, 0 if "nd" in parts else 2, True),
        (SALES, 0 if "nc" in parts else 2, False),
    ]


def _level(name: str, value: object) -> int:
    return SETTINGS[name].index(value) if value in SETTINGS[name] else 0


def _links(meta: Mapping[str, Any]) -> list[str]:
    """A field may hold two, as UniVRM's migration leaves it, or words in place of a link."""
    texts = (str(meta.get(key) or "").strip() for key in ("otherLicenseUrl", "otherPermissionUrl"))
    parts = (part.strip() for text in texts for part in re.split(r"""['"]?,?\s+['"]?(?=https?://)""", text))
    return list(dict.fromkeys(part.strip("'\"") for part in parts if part))
