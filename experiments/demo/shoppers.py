"""What simulated shoppers do. The same model makes the history and feeds the button."""

import random
from collections.abc import Iterator
from typing import NamedTuple

# For each experiment: its goal, and each variant's true rate.
TRUTH = {
    "headline": ("add-to-basket", {"original": 0.080, "fresh": 0.104, "farm": 0.083}),
    "newsletter": (
        "subscribe",
        {"original": 0.030, "discount": 0.047, "guide": 0.041, "sample": 0.034},
    ),
}
CHECKOUT_RATE = 0.4
ATTRIBUTES: dict[str, dict[str | bool, float]] = {
    "device": {"mobile": 6, "desktop": 4},
    "source": {"search": 4, "direct": 3, "social": 2, "email": 1},
    "returning": {False: 7, True: 3},
}


class Deed(NamedTuple):
    goal: str
    value: float | None = None


def new_visitor(chance: random.Random) -> tuple[str, dict[str, str | bool]]:
    attributes = {
        name: chance.choices(list(odds), list(odds.values()))[0]
        for name, odds in ATTRIBUTES.items()
    }
    return f"simulated-{chance.getrandbits(64):016x}", attributes


def deeds(chance: random.Random, experiment: str, variant: str) -> Iterator[Deed]:
    """A variant that someone added behaves like the control."""
    goal, rates = TRUTH[experiment]
    if chance.random() < rates.get(variant, rates["original"]):
        yield Deed(goal)
        if goal == "add-to-basket" and chance.random() < CHECKOUT_RATE:
            yield Deed("purchase", round(chance.lognormvariate(3.3, 0.5), 2))
