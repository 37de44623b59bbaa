"""Turns a visitor's id into repeatable draws. `static/snippet/hash.js` is the browser's twin."""

from collections.abc import Sequence

from mmh3 import mmh3_32_uintdigest


def fraction(salt: str, purpose: str, visitor: str) -> float:
    """A number in [0, 1). Draws for different salts or purposes are independent."""
    return mmh3_32_uintdigest(f"{salt}:{purpose}:{visitor}".encode()) / 2**32


def enters(salt: str, visitor: str, share: float) -> bool:
    """Whether the visitor is in the traffic share. Raising the share only ever adds visitors."""
    return share >= 1 or fraction(salt, "entry", visitor) < share


def choose(salt: str, visitor: str, weights: Sequence[float]) -> int:
    """The index of the visitor's variant, for weights that sum to 1."""
    remaining = fraction(salt, "variant", visitor)
    chosen = 0
    for index, weight in enumerate(weights):
        if weight > 0:
            chosen = index
            remaining -= weight
            if remaining < 0:
                break
    return chosen
