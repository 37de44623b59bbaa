"""Makes the demo project, once."""

import random
from typing import Any

from django.db import transaction
from django.template.loader import render_to_string

from accounts.models import Organisation, Project
from accounts.onboarding import share_demo
from experiments import lifecycle
from experiments.analysis.refresh import refresh
from experiments.delivery.snippet import install_tag
from experiments.demo import history, shoppers
from experiments.lifecycle import SYSTEM

SEED = 7


def _texts(selector: str, **texts: str) -> list[dict[str, Any]]:
    """The control, and a variant for each text."""
    return [{"key": "original", "name": "Original"}] + [
        {
            "key": key,
            "name": text,
            "changes": [{"type": "text", "selector": selector, "value": text}],
        }
        for key, text in texts.items()
    ]


GOALS: list[dict[str, Any]] = [
    {
        "key": "add-to-basket",
        "name": "Add to basket",
        "trigger": {"type": "click", "selector": ".add"},
    },
    {
        "key": "subscribe",
        "name": "Subscribe",
        "trigger": {"type": "click", "selector": "#subscribe"},
    },
    {"key": "purchase", "name": "Revenue", "kind": "value"},
]
EXPERIMENTS: list[dict[str, Any]] = [
    {
        "key": "newsletter",
        "name": "Newsletter offer (simulated)",
        "mode": "thompson",
        "goal": "subscribe",
        "hypothesis": "A concrete reward gets more people to subscribe.",
        "variants": _texts(
            "#subscribe",
            discount="Get 10% off",
            guide="Get the brew guide",
            sample="Get a free sample",
        ),
    },
    {
        "key": "headline",
        "name": "Home page headline (simulated)",
        "goal": "add-to-basket",
        "goals": [{"goal": "purchase"}],
        "hypothesis": "Freshness sells better than a general claim of quality.",
        "variants": _texts(
            "#headline", fresh="Roasted today, yours tomorrow", farm="Straight from the farm"
        ),
    },
]


def prepare(shop_url: str) -> str:
    """Make the demo if there is none, point it at `shop_url`, and return the shop's page."""
    project = Project.objects.filter(is_demo=True).first() or _create(shop_url)
    share_demo()
    for experiment in project.experiments.filter(key__in=shoppers.TRUTH).exclude(url=shop_url):
        if "url" in lifecycle.editable_fields(experiment):
            lifecycle.update(experiment, by=SYSTEM, url=shop_url)
    return render_to_string("demo/shop.html", {"tag": install_tag(project.public_key)})


@transaction.atomic
def _create(shop_url: str) -> Project:
    organisation = Organisation.objects.create(name="Demo")
    project = Project.objects.create(organisation=organisation, name="Demo shop", is_demo=True)
    for goal in GOALS:
        lifecycle.save_goal(project, by=SYSTEM, **goal)
    chance = random.Random(SEED)
    for fields in EXPERIMENTS:
        experiment = lifecycle.create(
            project, by=SYSTEM, assigned_by="browser", url=shop_url, **fields
        )
        lifecycle.start(experiment, by=SYSTEM)
        history.simulate(experiment, chance)
        refresh(experiment)
    return project
