"""What a project's script tells the browser, and which features of the runtime that calls for.

The script is public, so it holds no draft, no other assigner's experiment, and no variant that can
no longer be shown.
"""

import math
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

import msgspec

from accounts.models.project import KEY_STEM_LENGTH
from experiments.delivery.config import ExperimentConfig, ProjectConfig, VariantConfig
from experiments.delivery.targeting import SOURCES, Condition, condition_of, page_pattern
from experiments.models.rules import BUILT_IN_ATTRIBUTES, Rule

Json = dict[str, Any]

# What the collector works a visitor's source out from.
SOURCE_CLUES = ("referrer", "utm_source", "utm_medium", "ad_click")
# These hold for a whole visit and may differ on the next, so they decide only who enters.
VISIT_ATTRIBUTES = frozenset(BUILT_IN_ATTRIBUTES) - {"url", "device", "language"}


@dataclass
class Manifest:
    config: ProjectConfig
    features: set[str] = field(default_factory=set)
    experiments: list[Json] = field(default_factory=list)
    attributes: set[str] = field(default_factory=set)

    def add(self, experiment: ExperimentConfig) -> None:
        if experiment.status == "running":
            self.experiments.append(self._running(experiment))
        else:
            self.add_showing(experiment, experiment.rollout, targeting_of(experiment))
            if experiment.rollout and self.config.holds_back(experiment):
                self.experiments[-1]["heldBack"] = True

    def add_showing(
        self, experiment: ExperimentConfig, variant: VariantConfig | None, rules: Iterable[Rule]
    ) -> None:
        """An experiment that counts nobody, and shows everyone this variant or else its control."""
        control = experiment.variants[0]
        variants = [control, variant] if variant and variant.position else [control]
        # The page as it is needs no rules. The entry stays, since a site's code may still ask.
        differs = len(variants) > 1 or control.changes or control.redirect
        entry = self._entry(experiment, variants, rules if differs else ())
        self.experiments.append(entry | {"shows": len(variants) - 1})

    def as_json(self) -> Json:
        config = self.config
        holdouts = [self._running(config.holdout)] if config.holdout else []
        settings = {
            "holdout": holdouts,
            "domains": config.domains,
            "consent": config.requires_consent,
            "source": "source" in self.attributes,
        }
        self.features.update(feature for feature, is_used in settings.items() if is_used)
        utm = sorted(name for name in self.attributes if name.startswith("utm_"))
        return {
            "key": config.public_key,
            "stem": config.public_key[:KEY_STEM_LENGTH],
            "enrolling": config.enrolling,
            "requiresConsent": config.requires_consent,
            "domains": config.domains,
            "landing": list(dict.fromkeys([*SOURCE_CLUES, *utm])),
            "reported": ["device", "returning", *SOURCE_CLUES],
            "holdouts": holdouts,
            "experiments": self.experiments,
            "goals": self._goals(),
        } | ({"sources": SOURCES} if settings["source"] else {})

    def _running(self, experiment: ExperimentConfig) -> Json:
        rules = targeting_of(experiment)
        always = [rule for rule in rules if rule.attribute not in VISIT_ATTRIBUTES]
        entry = self._entry(experiment, experiment.variants, always) | {
            "salt": experiment.salt,
            "share": experiment.traffic,
            "entry": self._conditions(rule for rule in rules if rule not in always),
            "segments": experiment.attributes,
            # The empty context, which serves all others, sorts first.
            "allocations": [
                (k, a.id, a.weights) for k, a in sorted(experiment.allocations.items())
            ],
        }
        self.attributes.update(experiment.attributes, experiment.context_by)
        if experiment.context_by:
            self.features.add("context")
            entry["contextBy"] = experiment.context_by
        if group := experiment.group:
            self.features.add("group")
            entry["group"] = (group.name, group.start, group.end)
        return entry

    def _entry(
        self, experiment: ExperimentConfig, variants: list[VariantConfig], rules: Iterable[Rule]
    ) -> Json:
        conditions = self._conditions(rules)
        needed = [c.attribute for c in conditions if c.negated] + experiment.context_by
        entry: Json = {
            "key": experiment.key,
            "rules": conditions,
            "variants": [self._variant(variant) for variant in variants],
        }
        if any(variant.changes or variant.redirect for variant in variants):
            entry["automatic"] = True
        if any(name not in (*BUILT_IN_ATTRIBUTES, "hour") for name in needed):
            entry["waits"] = True
        if any(variant.redirect for variant in variants):
            entry["destinations"] = [page_pattern(v.redirect) for v in variants[1:] if v.redirect]
        return entry

    def _variant(self, variant: VariantConfig) -> Json:
        entry: Json = {"key": variant.key}
        if variant.payload is not None:
            entry["payload"] = variant.payload
        if variant.changes:
            entry["changes"] = msgspec.to_builtins(variant.changes)
            self.features.update(change["type"] for change in entry["changes"])
        if variant.redirect:
            entry["redirect"] = variant.redirect
            self.features.add("redirect")
        return entry

    def _conditions(self, rules: Iterable[Rule]) -> list[Condition]:
        conditions = [condition_of(rule) for rule in rules]
        self.attributes.update(condition.attribute for condition in conditions)
        return conditions

    def _goals(self) -> list[Json]:
        goals = [
            {"key": goal.key, **msgspec.to_builtins(goal.trigger)}
            for goal in self.config.goals.values()
            if goal.trigger and not goal.server_only
        ]
        for goal in goals:
            self.features.add(goal["type"])
            if "url" in goal:
                goal["page"] = page_pattern(goal.pop("url"))
        return goals


def public_experiments(config: ProjectConfig) -> list[ExperimentConfig]:
    """The last change to an element wins, so rollouts come first, in the order of their finish."""
    public = (
        experiment
        for experiment in config.experiments.values()
        if experiment.assigned_by == "browser" and experiment.status != "draft"
        if experiment.variants and not experiment.is_holdout
    )
    return sorted(public, key=lambda experiment: experiment.finished_at or math.inf)


def targeting_of(experiment: ExperimentConfig) -> tuple[Rule, ...]:
    redirects = any(variant.redirect for variant in experiment.variants)
    return with_own_page(experiment.targeting, experiment.url, redirects)


def with_own_page(rules: tuple[Rule, ...], url: str, redirects: bool) -> tuple[Rule, ...]:
    """A redirect that names no pages is for the experiment's page, not for the site."""
    if url and redirects and not any(rule.attribute == "url" for rule in rules):
        return (*rules, Rule("url", "is", (url,)))
    return rules
