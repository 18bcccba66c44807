"""The words of a transcript, and a guess at how one that is in no dictionary sounds."""

import re
import unicodedata

_ONES = (
    *("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven"),
    *("twelve", "thirteen", "fourteen", "fifteen", "sixteen", "seventeen", "eighteen", "nineteen"),
)
_TENS = ("twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety")
# English spellings and their phones, longest first. The lips need only a rough guess.
_SOUNDS = dict(
    rule.split(":")
    for rule in re.split(
        r",\s*",
        """tion:SH AH N, ough:AO, igh:AY, tch:CH, ch:CH, sh:SH, th:TH, ph:F, wh:W, ng:NG, ck:K, qu:K W,
        ay:EY, ai:EY, ee:IY, ea:IY, ie:IY, ey:IY, oo:UW, ou:AW, ow:AW, oa:OW, oi:OY, oy:OY, au:AO, aw:AO,
        ew:UW, er:ER, ir:ER, ur:ER, ar:AA R, or:AO R, a:AE, b:B, c:K, d:D, e:EH, f:F, g:G, h:HH, i:IH, j:JH,
        k:K, l:L, m:M, n:N, o:AO, p:P, q:K, r:R, s:S, t:T, u:AH, v:V, w:W, x:K S, y:IY, z:Z""",
    )
)
_SPELLING = re.compile("|".join(_SOUNDS))


def words_of(text: str) -> list[str]:
    plain = unicodedata.normalize("NFKD", text.replace("\u2019", "'").replace("&", " and ")).lower()
    plain = re.sub(
        r"(?<=\d),(?=\d{3})", "", "".join(each for each in plain if not unicodedata.combining(each))
    )
    return re.findall(
        r"[a-z]+(?:'[a-z]+)*", re.sub(r"[0-9]{1,6}", lambda digits: f" {_spoken(int(digits[0]))} ", plain)
    )


def _spoken(number: int) -> str:
    for size, name in ((1000, "thousand"), (100, "hundred")):
        if number >= size:
            return f"{_spoken(number // size)} {name} {_spoken(number % size) if number % size else ''}"
    if number < len(_ONES):
        return _ONES[number]
    return f"{_TENS[number // 10 - 2]} {_ONES[number % 10] if number % 10 else ''}"


def sounded_out(word: str) -> str:
    letters = re.sub(r"([^aeiou])\1", r"\1", re.sub(r"(?<=[aeiou][^aeiou])e$", "", word))
    return " ".join(_SOUNDS[part] for part in _SPELLING.findall(re.sub(r"c(?=[eiy])", "s", letters)))
