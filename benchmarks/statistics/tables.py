"""Markdown tables, and figures with their standard errors."""

import numpy as np


def table(header, rows) -> str:
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join("| " + " | ".join(map(str, line)) + " |" for line in lines)


def standard_error(sample) -> float:
    return float(np.std(sample, ddof=1) / np.sqrt(len(sample)))


def share(outcomes) -> str:
    return f"{np.mean(outcomes):.1%} ± {standard_error(outcomes):.1%}"


def mean(sample) -> str:
    return f"{np.mean(sample):,.0f} ± {standard_error(sample):,.0f}"


def ratio(pairs) -> tuple[float, float]:
    """The geometric mean of mean(top) / mean(bottom) over paired samples, and its error."""
    value = np.exp(np.mean([np.log(top.mean() / bottom.mean()) for top, bottom in pairs]))
    errors = [standard_error(top / top.mean() - bottom / bottom.mean()) for top, bottom in pairs]
    return float(value), float(value * np.linalg.norm(errors) / len(pairs))


def show_ratio(pairs) -> str:
    return "{:.3f} ± {:.3f}".format(*ratio(pairs))
