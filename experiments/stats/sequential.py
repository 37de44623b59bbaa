"""A test that is valid at every look: the mixture likelihood ratio (Robbins, 1970)."""

import numpy as np

from experiments.stats.sample import Floats

# The lifts to look for, as normal components: weight, centre (mirrored about 0) and deviation.
# The choice changes only how soon a lift is found, never the rate of false winners.
LIFTS = ((0.85, 0.05, 0.035), (0.10, 0.0, 0.2), (0.05, 0.0, 0.8))
_WEIGHT, _CENTRE, _DEVIATION = np.array(LIFTS).T


def log_evidence(z: Floats, information: Floats) -> Floats:
    """log E. If the variants do not differ, E ever reaches 1 / alpha with chance under alpha."""
    return _log_evidence_and_slope(np.abs(z), information)[0]


def critical_z(information: Floats, alpha: float) -> Floats:
    """The z at which E is 1 / alpha; infinite with no information."""
    known = information > 1e-9
    information = np.where(known, information, 1)
    z = np.sqrt(20 + 20 / information)
    for _ in range(50):  # log E is convex in z, so Newton's method cannot go astray.
        log, slope = _log_evidence_and_slope(z, information)
        step = (log + np.log(alpha)) / slope
        z = z - step
        if (np.abs(step) < 1e-7 * z).all():
            break
    return np.where(known, z, np.inf)


def _log_evidence_and_slope(z: Floats, information: Floats) -> tuple[Floats, Floats]:
    z, information = z[..., None], information[..., None]
    spread, centre = _DEVIATION**2 * information, _CENTRE * np.sqrt(information)
    shrink = 1 / (1 + spread)
    pull = z * centre * shrink
    logs = (
        np.log(_WEIGHT / 2)
        + ((spread * z**2 - centre**2) * shrink + np.log(shrink)) / 2
        + np.logaddexp(pull, -pull)
    )
    total = np.logaddexp.reduce(logs, axis=-1)
    slopes = (spread * z + centre * np.tanh(pull)) * shrink
    return total, (np.exp(logs - total[..., None]) * slopes).sum(-1)
