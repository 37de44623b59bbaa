"""Simulated experiments whose true lift is known, as keyword arguments for the statistics."""

import numpy as np

from experiments.stats import History, Scenario, Values, choose_cap, play, thompson_weights


def sale(periods):
    """Rates are 2.5 times as high from 30% to 50% of the way through."""
    progress = np.arange(periods) / periods
    return np.where((progress >= 0.3) & (progress < 0.5), 2.5, 1)


def launch(periods):
    return 0.4 + 1.6 * np.exp(-7 * np.arange(periods) / periods)


def steady(weights, periods):
    return np.tile(np.divide(weights, sum(weights)), (periods, 1))


def edited(before, after, periods):
    """The split changes in the middle of the sale."""
    turn = int(0.4 * periods)
    return np.vstack([steady(before, turn), steady(after, periods - turn)])


def counts(random, weights, rates, size, levels=1):
    visitors = random.multinomial(size, weights)
    chance = np.outer(np.full(len(weights), levels), rates)
    return {"visitors": visitors, "conversions": random.binomial(visitors, chance)}


def bandit_looks(random, scenario: Scenario):
    for _, visitors, conversions in play(scenario, thompson_weights, seed=random.integers(2**32)):
        yield {"visitors": visitors, "conversions": conversions}


def looks(data):
    for end in range(1, len(data["visitors"]) + 1):
        yield {name: rows[:end] for name, rows in data.items()}


def revenue_looks(random, data, ends):
    """Log-normal orders (the mean is 3 times the median), capped anew at each look."""
    converters = data["conversions"]
    cells = np.repeat(np.arange(converters.size), converters.ravel())
    orders = random.lognormal(3, 1.5, len(cells))
    cap = None
    for end in ends:
        seen = converters[:end].sum()
        cap = choose_cap(orders[:seen], cap)
        capped = orders[:seen].clip(max=cap or np.inf)
        total, squares = (
            np.bincount(cells[:seen], y, converters[:end].size).reshape(end, -1)
            for y in (capped, capped**2)
        )
        yield {name: rows[:end] for name, rows in data.items()} | {"values": Values(total, squares)}


def with_history(random, weights, rates, size):
    """A fifth of the visitors have converted before, and convert 8 times as often."""
    loyal = counts(random, weights, 8 * np.array(rates), size // 5)
    new = counts(random, weights, rates, size - size // 5)
    history = History(loyal["visitors"], loyal["visitors"], loyal["conversions"])
    return {name: loyal[name] + new[name] for name in new} | {"history": history}
