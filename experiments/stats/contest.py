"""Which variant is best, by numerical integration: the same counts give the same answer."""

from dataclasses import dataclass

import numpy as np

from experiments.stats.posterior import Posterior
from experiments.stats.quadrature import RUNNING, WEIGHTS, panels
from experiments.stats.sample import Floats


@dataclass(frozen=True)
class Contest:
    prob_best: Floats
    prob_beats_first: Floats
    expected_loss: Floats


def contest(posterior: Posterior, lower_is_better: bool = False) -> Contest:
    # One posterior may be a thousand times narrower than another, so each adds its own panels.
    nodes, half = panels(np.unique(posterior.breaks()))
    mass, below = _distributions(posterior, nodes, half)
    beaten = np.clip(1 - below if lower_is_better else below, 1e-300, 1)
    wins = mass * (beaten.prod(0) / beaten)
    wins /= wins.sum()
    best = wins.sum(0) @ posterior.outcome(nodes.ravel())
    loss = posterior.mean - best if lower_is_better else best - posterior.mean
    chances = np.minimum(wins.sum(1), 1)
    return Contest(chances, np.minimum(mass @ beaten[0], 1), np.maximum(loss, 0))


def _distributions(posterior: Posterior, nodes: Floats, half: Floats) -> tuple[Floats, Floats]:
    """For each variant and node: the probability that the node stands for, and that below it."""
    log = posterior.log_height(nodes.ravel())
    variants = len(log)
    log = np.maximum(log - log.max(1, keepdims=True), -200)  # Underflow is slow.
    height = np.exp(log).reshape(variants, *nodes.shape) * half
    areas = height @ WEIGHTS
    total = areas.sum(1)[:, None]
    below = (areas.cumsum(1) - areas)[..., None] + height @ RUNNING
    return (height * WEIGHTS).reshape(variants, -1) / total, below.reshape(variants, -1) / total
