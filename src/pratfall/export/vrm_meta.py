"""A VRM's licence metadata. It grants no more than the source does."""

import re
from collections.abc import Iterable
from typing import Any

from pratfall.errors import PratfallError
from pratfall.formats.gltf import vrm_terms
from pratfall.formats.gltf.vrm_terms import NO_AUTHOR, licence_links, licence_settings
from pratfall.model.credit import Credit, notice
from pratfall.model.figure import Figure
from pratfall.model.terms import Terms

LICENCE = "https://vrm.dev/licenses/1.0/"
FREE_LICENCE = re.compile(r"(CC0|APACHE|MIT|CC-BY|BSD)(-?\d(\.\d)?(-CLAUSE)?)?")
OPEN = {
    vrm_terms.USERS: "everyone",
    vrm_terms.VIOLENCE: True,
    vrm_terms.SALES: "corporation",
    vrm_terms.SHARING: True,
    vrm_terms.CHANGES: "allowModificationRedistribution",
}
TEXTS = ("version", "copyrightInformation", "contactInformation", "thirdPartyLicenses", "licenseUrl")


def vrm_meta(figure: Figure, saved: Terms | None, author: str | None) -> dict[str, Any]:
    """`saved` are the terms of its file, if it had any. `author` is named after any that those name."""
    if author is not None and not (isinstance(author, str) and author.strip()):
        raise PratfallError(f"author must be a name, not {author!r}")
    terms = saved or person_terms(figure.credits)
    stated = terms.stated
    authors = [name for name in dict.fromkeys([*terms.authors, author or ""]) if name.strip()]
    references = stated.get("references") or stated.get("reference") or []
    meta = {
        "name": terms.title or figure.name,
        "authors": authors or [NO_AUTHOR if figure.origin else "Pratfall"],
        "licenseUrl": LICENCE,
        "copyrightInformation": "" if "licenseUrl" in stated else str(stated.get("comment") or terms.licence),
        "thirdPartyLicenses": notice(figure.credits),
        **{key: str(stated[key]) for key in TEXTS if stated.get(key)},
        "references": list(map(str, references if isinstance(references, list) else [references])),
        "otherLicenseUrl": " ".join(licence_links(terms)),
        **{key: stated[key] for key in ("extensions", "extras") if isinstance(stated.get(key), dict)},
    }
    return {key: value for key, value in meta.items() if value} | licence_settings(terms)


def person_terms(credits: Iterable[Credit]) -> Terms:
    """A mod's item may be on terms that we cannot read."""
    free = all(
        FREE_LICENCE.fullmatch(each.licence.upper().replace(" ", "-")) and not each.non_commercial
        for each in credits
    )
    return Terms("", (), "", free, free, free, OPEN if free else {})
