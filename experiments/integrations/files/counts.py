"""Counts and yes-or-no answers, as people write them. An error completes "The cell is X, ..."."""

import re
import unicodedata

MAX_COUNT = 10**9
MISSING = ["", "na", "n/a", "nan", "null", "none", "-"]
YES = {"true", "t", "yes", "y", "converted", "wahr", "vrai", "verdadero", "ja", "oui"}
NO = {"false", "f", "no", "n", "not converted", "falsch", "faux", "falso", "nein", "non", *MISSING}
# Grouped digits are tried first, or 2,000 would be 2 with three decimals.
WHOLE = re.compile(
    r"\+?(?P<digits>[1-9]\d{0,2}(?P<mark>[,. '\u2019])(?:\d{2,3}(?P=mark))*\d{3}|\d+)"
    r"(?:(?!(?P=mark))[.,]0+)?",
    re.ASCII,
)


def whole_number(text: str) -> int:
    """A count has no fraction, so `44,700`, `44.700` and `44 700` are one number."""
    text = unicodedata.normalize("NFKC", text[:50])
    if match := WHOLE.fullmatch(text):
        number = int(re.sub(r"\D", "", match["digits"]))
        if number <= MAX_COUNT:
            return number
        raise ValueError(f"which is over the limit of {MAX_COUNT:,}")
    if re.fullmatch(r"\d(\.\d+)?[eE]\+?0?\d", text) and float(text).is_integer():
        return whole_number(f"{float(text):.0f}")
    raise ValueError("but must be a whole number, 0 or more")


def count(text: str, *, decimal_point: bool) -> int:
    if decimal_point and re.fullmatch(r"[1-9]\d{0,2}\.000", text):
        short = text.removesuffix(".000")
        raise ValueError(f"which could be {short} or {short}000. Write it as one of those")
    return whole_number(text)


def flag(text: str, *, repeats: bool) -> int:
    """Whether a visitor converted. With `repeats`, 3 conversions are a yes."""
    if (word := text.casefold()) in YES | NO:
        return word in YES
    if re.fullmatch(r"[01]([.,]0+)?", text):
        return text[0] == "1"
    if repeats:
        return whole_number(text) > 0
    raise ValueError(
        "but one visitor's conversion must be 1 or 0, true or false, or yes or no. "
        "If the rows are totals, name the visitors column"
    )
