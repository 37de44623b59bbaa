"""Gives the demo's experiments a past, a day at a time."""

import random

import numpy as np

from experiments.delivery import config, hashing, store
from experiments.delivery.roll import segment_of
from experiments.demo import shoppers
from experiments.models import Allocation, Experiment
from experiments.models.fields import DAY, SECOND, now_micros, to_datetime
from experiments.stats import thompson_weights

DAYS = 14
VISITORS_A_DAY = 900


def simulate(experiment: Experiment, chance: random.Random) -> None:
    project_id, began = experiment.project_id, now_micros() - DAYS * DAY
    Experiment.objects.filter(pk=experiment.pk).update(
        created_at=to_datetime(began), started_at=to_datetime(began)
    )
    for rows in (experiment.allocations, experiment.notices):
        rows.update(created_at=to_datetime(began))
    running = config.load(project_id).experiments[experiment.key]
    allocation = experiment.allocations.get()
    visitors, conversions = np.zeros((2, DAYS, len(running.variants)))

    for day in range(DAYS):
        dawn = began + day * DAY
        if experiment.is_bandit and day:
            allocation = Allocation.objects.create(
                experiment=experiment,
                weights=thompson_weights(visitors[:day], conversions[:day]).tolist(),
                reason="A day of simulated visitors changed the chances of being best.",
                created_at=to_datetime(dawn),
            )
        exposures, events = [], []
        for _ in range(VISITORS_A_DAY):
            id_, attributes = shoppers.new_visitor(chance)
            time = dawn + chance.randrange(DAY - 60 * SECOND)
            variant = hashing.choose("demo", id_, allocation.weights)
            where = (
                experiment.pk,
                variant,
                allocation.pk,
                time,
                segment_of(running, attributes, ""),
            )
            exposures.append(store.ExposureRow(project_id, id_, *where))
            done = list(shoppers.deeds(chance, experiment.key, running.variants[variant].key))
            events += [
                store.EventRow(project_id, id_, goal, time + 30 * SECOND, value=value)
                for goal, value in done
            ]
            visitors[day, variant] += 1
            conversions[day, variant] += bool(done)
        store.add_exposures(exposures)
        store.add_events(sorted(events, key=lambda event: event.time))
    experiment.project.touch()
