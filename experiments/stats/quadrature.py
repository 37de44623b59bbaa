"""Gauss-Legendre panels between given break points."""

import numpy as np
from numpy.polynomial import legendre

from experiments.stats.sample import Floats

ORDER = 8
_NODES, WEIGHTS = legendre.leggauss(ORDER)
_BASIS = np.linalg.inv(legendre.legvander(_NODES, ORDER - 1))
# Takes a function's heights at the nodes to its integral from the panel's start up to each node.
RUNNING = np.asarray(legendre.legval(_NODES, legendre.legint(_BASIS, lbnd=-1)), dtype=float)


def panels(breaks: Floats) -> tuple[Floats, Floats]:
    """The nodes of each panel along the last axis, and each panel's half width."""
    half = (breaks[..., 1:, None] - breaks[..., :-1, None]) / 2
    return breaks[..., :-1, None] + half * (_NODES + 1), half
