"""Sends simulated visitors to the collector, as their browsers would."""

import random
from collections.abc import Iterator
from itertools import islice
from typing import Any

import httpx

from experiments.delivery import collector, hashing
from experiments.delivery.config import ExperimentConfig, ProjectConfig
from experiments.demo import shoppers

VISITORS = 1_000


def send(config: ProjectConfig, server: str) -> bool:
    """Returns False if neither of the demo's experiments is running."""
    running = [
        experiment
        for experiment in config.experiments.values()
        if experiment.key in shoppers.TRUTH and experiment.status == "running"
    ]
    chance = random.Random()
    rows = (row for _ in range(VISITORS) for row in _visit(chance, running))
    headers = {"User-Agent": "", "Origin": min(config.allowed_origins, default=server)}
    with httpx.Client(headers=headers, trust_env=False, timeout=30) as client:
        while batch := list(islice(rows, collector.MAX_ROWS)):
            client.post(f"{server}/c/{config.public_key}", json={"rows": batch}).raise_for_status()
    return bool(running)


def _visit(chance: random.Random, experiments: list[ExperimentConfig]) -> Iterator[dict[str, Any]]:
    visitor, attributes = shoppers.new_visitor(chance)
    for experiment in experiments:
        if not hashing.enters(experiment.salt, visitor, experiment.traffic):
            continue
        allocation = experiment.allocations[""]
        variant = experiment.variants[hashing.choose(experiment.salt, visitor, allocation.weights)]
        yield {
            "type": "exposure",
            "visitor": visitor,
            "experiment": experiment.key,
            "variant": variant.key,
            "allocation": allocation.id,
            "attributes": attributes,
        }
        for goal, value in shoppers.deeds(chance, experiment.key, variant.key):
            yield {"type": "event", "visitor": visitor, "goal": goal, "id": visitor, "value": value}
