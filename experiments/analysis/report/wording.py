"""Numbers and names as a sentence needs them."""

import math
from collections.abc import Sequence

MAX_NAMED = 3


def quoted(name: str) -> str:
    return f"“{name}”"


def listed(names: Sequence[str]) -> str:
    words = [quoted(name) for name in names[:MAX_NAMED]]
    if len(names) > MAX_NAMED:
        words.append(f"{len(names) - MAX_NAMED} more")
    return f"{', '.join(words[:-1])} and {words[-1]}" if len(words) > 1 else words[0]


def share(fraction: float) -> str:
    """A share or a chance, never rounded to a certainty that it does not have."""
    if 0 < fraction < 0.001:
        return "<0.1%"
    if 0.999 < fraction < 1:
        return ">99.9%"
    return f"{fraction:,.{0 if 0.1 <= fraction <= 0.99 or fraction >= 1 else 1}%}".replace(
        ".0%", "%"
    )


def roughly(number: float) -> str:
    """Two significant digits."""
    return f"{round(number, 1 - math.floor(math.log10(max(abs(number), 10)))):,.0f}"


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def duration(days: float) -> str:
    if days > 365:
        return "more than a year"
    if days > 70:
        return f"about {counted(round(days / 30), 'more month')}"
    if days > 21:
        return f"about {counted(round(days / 7), 'more week')}"
    return f"about {counted(math.ceil(days), 'more day')}"
