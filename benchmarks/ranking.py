"""Conversions lost by ranking policies, in simulation: `python -m benchmarks.ranking`."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from experiments.stats.ranking import Sampler, fit, top
from experiments.stats.sample import Floats

Lists = NDArray[np.intp]
# From impressions, conversions, the number of requests and a generator, to one list per request.
Policy = Callable[[Floats, Floats, int, np.random.Generator], Lists]


@dataclass(frozen=True)
class Shelf:
    """Rates are log-normal. `churn` is the share of items replaced at each update."""

    items: int
    positions: int
    rate: float
    spread: float
    requests: int  # Between two updates.
    churn: float = 0.0
    decay: float = 0.8  # Attention is position ** -decay.
    updates: int = 100


SHELVES = {
    "3 of 20": Shelf(20, 3, 0.05, 0.4, 100),
    "10 of 200": Shelf(200, 10, 0.03, 0.6, 200),
    "10 of 1,000": Shelf(1_000, 10, 0.03, 0.7, 300),
    "5 of 100, 2% replaced": Shelf(100, 5, 0.04, 0.6, 300, churn=0.02),
    "5 of 50, no position effect": Shelf(50, 5, 0.02, 0.5, 200, decay=0),
}


def thompson(shown: Floats, won: Floats, requests: int, random: np.random.Generator) -> Lists:
    fitted = fit(shown, won)
    return np.array(Sampler(fitted.shape, fitted.mean).lists(requests, shown.shape[1], random))


def by_score(score: Callable[[Floats, Floats], Floats]) -> Policy:
    """Shows the highest scores, and breaks ties anew for each request."""

    def policy(shown: Floats, won: Floats, requests: int, random: np.random.Generator) -> Lists:
        ties = 1e-12 * random.random((requests, len(shown)))
        return top(score(shown, won) + ties, shown.shape[1])

    return policy


def plain_rate(shown: Floats, won: Floats) -> Floats:
    """Untried items come first."""
    return np.asarray((won.sum(1) + 1) / (shown.sum(1) + 1))


def ucb1(shown: Floats, won: Floats) -> Floats:
    tries = shown.sum(1) + 1e-3
    return np.asarray(won.sum(1) / tries + np.sqrt(2 * np.log(shown.sum() + 2) / tries))


POLICIES: dict[str, Policy] = {
    "Liftwise": thompson,
    "Greedy": by_score(plain_rate),
    "UCB1": by_score(ucb1),
    "Greedy on our estimates": by_score(lambda shown, won: fit(shown, won).mean),
    "UCB on our intervals": by_score(lambda shown, won: fit(shown, won).interval[:, 1]),
}


def regret(shelf: Shelf, policy: Policy, seed: int) -> float:
    """Conversions lost against always showing the best list. A seed fixes the items' rates."""
    world, random = np.random.default_rng([seed, 0]), np.random.default_rng([seed, 1])

    def new_rates(number: int) -> Floats:
        return np.minimum(shelf.rate * np.exp(shelf.spread * world.standard_normal(number)), 1)

    rates, positions = new_rates(shelf.items), np.arange(shelf.positions)
    attention = (positions + 1.0) ** -shelf.decay
    shown, won = np.zeros((2, shelf.items, shelf.positions))
    lost = 0.0
    for _ in range(shelf.updates):
        lists = policy(shown, won, shelf.requests, random)
        chances = rates[lists] * attention
        lost += shelf.requests * np.sort(rates)[::-1][positions] @ attention - chances.sum()
        np.add.at(shown, (lists, positions), 1)
        np.add.at(won, (lists, positions), random.random(chances.shape) < chances)
        replaced = world.random(shelf.items) < shelf.churn
        rates[replaced], shown[replaced], won[replaced] = new_rates(replaced.sum()), 0, 0
    return lost


def main(runs: int = 20) -> None:
    print("| Shelf |", " | ".join(POLICIES), "|\n|---|" + "---|" * len(POLICIES))
    ratios = []
    for name, shelf in SHELVES.items():
        lost = np.array([[regret(shelf, p, s) for s in range(runs)] for p in POLICIES.values()])
        means, errors = lost.mean(1), lost.std(1, ddof=1) / runs**0.5
        cells = (f"{mean:,.0f} ± {error:.0f}" for mean, error in zip(means, errors, strict=True))
        print(f"| {name} |", " | ".join(cells), "|", flush=True)
        ratios.append(means / means[0])
    overall = np.exp(np.log(ratios).mean(0))
    print("| Geometric mean, against Liftwise |", " | ".join(f"{r:.2f}" for r in overall), "|")


if __name__ == "__main__":
    main()
