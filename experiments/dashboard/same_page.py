"""Which page an experiment is on, and what other experiments do to that page."""

from collections.abc import Iterable
from typing import Any
from urllib.parse import parse_qsl, urlsplit

from django.db.models import Q

from experiments.delivery.manifest import with_own_page
from experiments.delivery.targeting import Finding, explain
from experiments.lifecycle.states import LIVE
from experiments.models import Experiment, Variant
from experiments.models.rules import Rule, parse_rules


def judge_url(rules: tuple[Rule, ...], url: str) -> list[Finding]:
    """The findings of the rules that an address alone can settle."""
    attributes = dict(parse_qsl(urlsplit(url).query)) | {"url": url}
    return explain([rule for rule in rules if is_in_url(rule)], attributes)


def is_in_url(rule: Rule) -> bool:
    return rule.attribute == "url" or rule.attribute.startswith("utm_")


def page_rules(experiment: Experiment) -> tuple[Rule, ...]:
    redirects = any(variant.redirect for variant in experiment.variants.all())
    rules = with_own_page(parse_rules(experiment.targeting), experiment.url, redirects)
    return tuple(rule for rule in rules if rule.attribute == "url")


def neighbours(draft: Experiment) -> list[Experiment]:
    """The live experiments and rollouts on its page. Rollouts are in the snippet's order."""
    others = draft.project.experiments.filter(
        Q(status__in=LIVE) | Q(rollout__isnull=False),
        assigned_by=Experiment.Assigner.BROWSER,
        is_holdout=False,
    ).order_by("finished_at", "pk")
    return [
        other
        for other in others.select_related("rollout").prefetch_related("variants")
        if draft.url and all(finding.holds for finding in judge_url(page_rules(other), draft.url))
    ]


def rolled_out_changes(draft: Experiment) -> list[dict[str, Any]]:
    """What earlier experiments have made of the page. It is part of this one's control."""
    rollouts = [other.rollout for other in neighbours(draft) if other.rollout]
    return [change for rollout in rollouts for change in rollout.changes]


def selectors_of(variants: Iterable[Variant], kind: str | None = None) -> set[str]:
    changes = (change for variant in variants for change in variant.changes)
    return {c["selector"] for c in changes if c.get("selector") and kind in (None, c["type"])}
