"""From a finished A/B test to a bandit over its good variants."""

from typing import Any

from experiments.analysis.refresh import current_report
from experiments.analysis.report import Json
from experiments.analysis.report.sentence import objection
from experiments.lifecycle import variants
from experiments.lifecycle.copies import duplicate, unused_key
from experiments.lifecycle.transaction import StateError
from experiments.models import Experiment

# The test is history by now, so the bandit must be able to overrule it.
PRIOR_WORTH = 0.5


def follow_up(experiment: Experiment, *, by: str) -> Experiment:
    """A draft bandit over the variants that were not ruled out, starting from what was learned."""
    report = current_report(experiment)
    if obstacle := follow_up_obstacle(report):
        raise StateError(obstacle)
    good = {row["key"]: row for row in _good_variants(report)}
    return duplicate(
        experiment,
        by=by,
        key=unused_key(experiment.project, f"{experiment.key[:50]}-bandit"),
        name=f"{experiment.name[:190]} (bandit)",
        mode=Experiment.Mode.THOMPSON,
        planned_visitors=None,
        variants=[
            {**fields, "weight": 1.0, **_prior(good[fields["key"]])}
            for fields in experiment.variants.values(*variants.FIELDS)
            if fields["key"] in good
        ],
    )


def follow_up_obstacle(report: Json) -> str | None:
    """Why there can be no bandit after this report's experiment, if there cannot."""
    about = report.get("experiment") or {}
    if about.get("mode") != Experiment.Mode.FIXED or about["is_holdout"]:
        return "Only a fixed split can be followed by a bandit."
    if about["status"] != Experiment.Status.FINISHED:
        return "Finish the experiment first."
    if report["verdict"]["state"] == "withheld":
        return "A health check failed, so this experiment cannot say which variants are good."
    if len(_good_variants(report)) < 2:
        return "Fewer than two variants are still worth showing, so a bandit has nothing to choose."
    return None


def _good_variants(report: Json) -> list[Json]:
    """The control stays unless it is retired, since guardrails are measured against it."""
    return [
        row
        for row in report["variants"]
        if not (row["retired"] or row["standing"] == "worse" or objection(report, row["key"]))
    ]


def _prior(row: Json) -> dict[str, Any]:
    known = row["rate"] is not None and row["rate"] > 0
    return {
        "prior_rate": row["rate"] if known else None,
        "prior_visitors": min(row["visitors"] * PRIOR_WORTH, 1e9) if known else None,
    }
