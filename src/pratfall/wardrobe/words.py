"""The word filter. It sees through look-alike letters, digits for letters, spacing and repeats."""

import re
from collections.abc import Iterable
from functools import cache, lru_cache

import disarm
from glin_profanity.data.dictionary import dictionary

from pratfall.assets.tables import table

_ALIKE = str.maketrans("l1|034@5$7+896v", "iiioeaassttbggu")
SHORTEST = 3  # letters in the shortest word that is taken from the library's list
UNMISTAKABLE = 6  # letters: a word this long is found even inside another
ENDINGS = "(?:s|es|ed|er|ers|ing|z)?"


def listed_word(text: str, more: Iterable[str] = ()) -> str | None:
    """The first of our words, or of these, that the text spells."""
    plain = disarm.strip_obfuscation(text).lower()
    for innocent in table("wardrobe", "words")["innocent"]:
        plain = plain.replace(innocent, " ")
    # An exclamation mark may be a letter or may not.
    for spelt in (plain.translate(_ALIKE), plain.replace("!", "i").translate(_ALIKE)):
        for word, pattern in (*_ours(), *_patterns(tuple(more), SHORTEST + 1)):
            # A number on a shirt is no word, unless that number is listed.
            if any(
                word.isdigit() or re.search("[^0-9 ]", plain[slice(*found.span())])
                for found in pattern.finditer(spelt)
            ):
                return word
    return None


@cache
def _ours() -> list[tuple[str, re.Pattern[str]]]:
    own = table("wardrobe", "words")
    library = tuple(
        word for word in dictionary.get_words("english") if re.fullmatch(f"[a-z ]{{{SHORTEST},}}", word)
    )
    return [*_patterns(tuple(own["anywhere"]), 0), *_patterns((*own["listed"], *library), UNMISTAKABLE)]


@lru_cache(maxsize=16)
def _patterns(words: tuple[str, ...], unmistakable: int) -> list[tuple[str, re.Pattern[str]]]:
    found = []
    for word in words:
        if letters := re.findall(r"[^\W_]", disarm.strip_obfuscation(word).lower().translate(_ALIKE)):
            # Repeats are bounded, to keep the search quick. A star may stand for an inner letter.
            runs = [f"[{each}{'*' * (0 < k < len(letters) - 1)}]{{1,6}}" for k, each in enumerate(letters)]
            spaced = (
                r"(?<![^\W_])"
                + r"[\W_]{0,3}".join(runs)
                + ENDINGS * (len(letters) > SHORTEST)
                + r"(?![^\W_])"
            )
            found.append((word, re.compile(spaced + f"|{''.join(runs)}" * (len(letters) >= unmistakable))))
    return found
