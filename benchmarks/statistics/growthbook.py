"""The baselines: GrowthBook's bandit rule, and gbstats in an environment of its own."""

import json
import subprocess
import sys
from pathlib import Path

import numpy as np

from benchmarks.statistics.data import ROOT
from experiments.stats import Normal
from experiments.stats.contest import contest
from experiments.stats.sample import divide

ENVIRONMENT = ROOT / ".cache" / "gbstats"


def bandit_rule(visitors, conversions, floor=0.01):
    """Period-weighted means, independent normals, a floor, and a warm-up of 100 visitors.

    A period in which a variant had no visitors is left out of that variant's mean.
    """
    variants = visitors.shape[1]
    if visitors.sum(0).min() < 100:
        return np.full(variants, 1 / variants)
    weight = visitors.sum(1, keepdims=True) * (visitors > 0)
    weight = weight / weight.sum(0)
    rate = divide(conversions, visitors)
    variance = divide(weight**2 * rate * (1 - rate), visitors).sum(0)
    belief = Normal((weight * rate).sum(0), np.sqrt(variance + 1e-18))
    return floor + (1 - variants * floor) * contest(belief).prob_best


def gbstats(function: str, *arguments):
    """Call a function of gbstats_worker.py. gbstats pins a NumPy that is too old for us."""
    python = ENVIRONMENT / "bin" / "python"
    if not any(ENVIRONMENT.glob("lib/*/site-packages/gbstats-0.8.0.dist-info")):
        subprocess.run([sys.executable, "-m", "venv", ENVIRONMENT], check=True)
        subprocess.run([python, "-m", "pip", "install", "-q", "gbstats==0.8.0"], check=True)
    worker = Path(__file__).with_name("gbstats_worker.py")
    request = json.dumps([function, arguments], default=np.ndarray.tolist)
    return json.loads(subprocess.check_output([python, "-I", worker], input=request, text=True))
