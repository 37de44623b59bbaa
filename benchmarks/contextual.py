"""The contextual bandit's regret against the plain bandit's: `python -m benchmarks.contextual`.

Regret is conversions lost against showing each context its own best variant. Both bandits meet
the same true rates and the same luck in each run. The prior was chosen on seeds 0 and 1.
"""

import argparse
from dataclasses import dataclass

import numpy as np

from experiments.stats import thompson_weights
from experiments.stats.contextual import Context, contextual_weights
from experiments.stats.sample import Sample

UPDATES = 56
TARGETS = {True: 0.5, False: 1.15}


@dataclass(frozen=True)
class World:
    """Rates are base * exp(level + effect + deviation), all normal. Contexts' sizes fall as 1/n."""

    name: str
    variants: int
    contexts: int
    base: float
    visitors: int
    effect: float
    deviation: float = 0.0
    level: float = 0.0

    def rates(self, random):
        logs = (
            self.level * random.normal(size=(self.contexts, 1))
            + self.effect * random.normal(size=self.variants)
            + self.deviation * random.normal(size=(self.contexts, self.variants))
        )
        return np.minimum(self.base * np.exp(logs), 1)

    @property
    def shares(self):
        sizes = 1 / np.arange(1, self.contexts + 1)
        return sizes / sizes.sum()


WORLDS = [
    World("device", 3, 3, 0.05, 2_000, effect=0.1, deviation=0.2, level=0.3),
    World("source", 2, 5, 0.05, 2_000, effect=0.1, deviation=0.2, level=0.3),
    World("device and source", 4, 12, 0.04, 4_000, effect=0.1, deviation=0.25, level=0.3),
    World("device", 3, 3, 0.05, 2_000, effect=0.15),
    World("source, unequal levels", 2, 5, 0.05, 2_000, effect=0.15, level=0.3),
    World("device and source", 5, 12, 0.03, 2_000, effect=0.2),
]


def plain(visitors, conversions):
    return np.tile(thompson_weights(visitors.sum(0), conversions.sum(0)), (len(visitors), 1))


def contextual(visitors, conversions):
    ages = np.arange(visitors.shape[1])[::-1]
    contexts = {
        str(c): Context(Sample.read(visitors[c], conversions[c]), ages)
        for c in range(len(visitors))
    }
    return np.array([split.weights for split in contextual_weights(contexts).values()])


def regret(world, policy, run, seed=0, updates=UPDATES):
    random = np.random.default_rng([seed, run])
    rates = world.rates(random)
    visitors, conversions = np.zeros((2, world.contexts, updates, world.variants), dtype=int)
    # For each context and variant, which of its visitors convert, in order of arrival.
    enough = int(world.visitors * updates * rates.max() * 1.2) + 50
    converters = random.geometric(rates[..., None], (*rates.shape, enough)).cumsum(2)
    lost = 0.0
    for update in range(updates):
        seen = max(update, 1)
        traffic = world.shares[:, None] * policy(visitors[:, :seen], conversions[:, :seen])
        arrivals = random.multinomial(world.visitors, traffic.ravel() / traffic.sum())
        visitors[:, update] = arrivals.reshape(rates.shape)
        so_far = (converters <= visitors.sum(1)[..., None]).sum(2)
        conversions[:, update] = so_far - conversions.sum(1)
        lost += world.visitors * (traffic * (rates.max(1, keepdims=True) - rates)).sum()
    return lost


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=400)
    parser.add_argument("--seed", type=int, default=2)
    options = parser.parse_args()
    print("| Context | Matters | Variants, contexts | Plain | Contextual | Ratio | Target |")
    print("|---|---|---|---|---|---|---|")
    for world in WORLDS:
        base, ours = (
            np.array([regret(world, policy, run, options.seed) for run in range(options.runs)])
            for policy in (plain, contextual)
        )
        ratio, matters = ours.mean() / base.mean(), world.deviation > 0
        error = (ours - ratio * base).std(ddof=1) / base.mean() / np.sqrt(options.runs)
        print(
            f"| {world.name} | {'yes' if matters else 'no'} | {world.variants}, {world.contexts} "
            f"| {base.mean():.0f} | {ours.mean():.0f} | {ratio:.2f} ± {error:.2f} "
            f"| at most {TARGETS[matters]} |",
            flush=True,
        )


if __name__ == "__main__":
    main()
