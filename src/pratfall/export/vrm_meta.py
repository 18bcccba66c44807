"""A VRM's licence metadata. It grants no more than the source does."""

from typing import Any

from pratfall.errors import PratfallError
from pratfall.model.credit import notice
from pratfall.model.figure import Figure
from pratfall.model.source import Terms

LICENCE = "https://vrm.dev/licenses/1.0/"
FREE_LICENCES = ("CC0", "APACHE", "MIT", "CC-BY-4", "CC-BY-3", "BSD")
OLD_USERS = {"Everyone": "everyone", "ExplicitlyLicensedPerson": "onlySeparatelyLicensedPerson"}
# Version 0.x's own spelling.
OLD_USES = {
    "violentUssageName": "allowExcessivelyViolentUsage",
    "sexualUssageName": "allowExcessivelySexualUsage",
}
OLD_TEXTS = {
    "version": "version",
    "contactInformation": "contactInformation",
    "otherLicenseUrl": "otherLicenseUrl",
}


def vrm_meta(figure: Figure, author: str | None) -> dict[str, Any]:
    """`author` is named after any that the source names."""
    if author is not None and not (isinstance(author, str) and author.strip()):
        raise PratfallError(f"author must be a name, not {author!r}")
    terms = figure.origin.model.terms if figure.origin else _of_a_person(figure)
    meta = {
        "name": terms.title or figure.name,
        "licenseUrl": LICENCE,
        "avatarPermission": "onlyAuthor",
        "commercialUsage": "corporation" if terms.commercial_use else "personalNonProfit",
        "creditNotation": "required",
        "allowRedistribution": bool(terms.redistribution),
        "modification": _modification(terms),
        "thirdPartyLicenses": notice(figure.credits),
    }
    authors = [*terms.authors, *([author] if author and author not in terms.authors else [])]
    return meta | _stated(terms) | {"authors": authors or ["Unknown" if figure.origin else "Pratfall"]}


def _of_a_person(figure: Figure) -> Terms:
    """A mod's item may be on terms that we cannot read."""
    licences = [each.licence.upper() for each in figure.credits]
    free = all(each.startswith(FREE_LICENCES) for each in licences) and not any(
        c.non_commercial for c in figure.credits
    )
    return Terms(
        "",
        (),
        "",
        free,
        free,
        free,
        {"allowedUserName": "Everyone", "violentUssageName": "Allow"} if free else {},
    )


def _modification(terms: Terms) -> str:
    if not terms.modification:
        return "prohibited"
    return "allowModificationRedistribution" if terms.redistribution else "allowModification"


def _stated(terms: Terms) -> dict[str, Any]:
    stated = terms.stated
    if "licenseUrl" in stated:  # version 1.0's own, whose thumbnail we do not keep
        return {
            key: value for key, value in stated.items() if key != "thumbnailImage" and value not in ("", [])
        }
    texts = {new: str(stated[old]) for old, new in OLD_TEXTS.items() if stated.get(old)}
    uses = {new: stated.get(old) == "Allow" for old, new in OLD_USES.items()}
    words = {"copyrightInformation": str(text)} if (text := stated.get("comment") or terms.licence) else {}
    return (
        texts
        | uses
        | words
        | {"avatarPermission": OLD_USERS.get(str(stated.get("allowedUserName")), "onlyAuthor")}
    )
