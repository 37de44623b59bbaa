"""Taking recipients off a campaign's list, wave by wave. Nobody is ever taken twice."""

import math
from dataclasses import replace
from datetime import timedelta

from django.db import transaction
from django.db.models import BooleanField, Min
from django.db.models.expressions import RawSQL
from django.utils import timezone

from accounts.models import Project
from experiments.analysis.refresh import refresh
from experiments.delivery import config, enrolment
from experiments.integrations.email import states, suppressions, tracking
from experiments.integrations.files.header import plain_name
from experiments.models.campaign import Campaign, Recipient, Wave

Status = Recipient.Status


def size_of(number: int, wave_count: int, waiting: int) -> int:
    """Waves grow as 1, 2, 3 and so on: the early ones, sent knowing least, are the smallest."""
    return math.ceil(waiting * number / (sum(range(number, wave_count + 1)) or number))


def is_due(campaign: Campaign) -> bool:
    due = campaign.next_wave_at is not None and campaign.next_wave_at <= timezone.now()
    return due and campaign.status == Campaign.Status.SENDING


def open_if_due(campaign: Campaign) -> None:
    if not is_due(campaign):
        return
    if campaign.waves.exists():
        tracking.settle_clicks()
        refresh(campaign.experiment)
    with transaction.atomic():
        campaign.lock()
        if is_due(campaign):
            number = campaign.waves.count() + 1
            waiting = campaign.recipients.filter(status=Status.WAITING).count()
            if waiting:
                size = size_of(number, campaign.wave_count, waiting)
                campaign.waves.create(number=number, size=size)
            campaign.next_wave_at = None
            campaign.save(update_fields=["next_wave_at"])


def has_work(campaign: Campaign) -> bool:
    retries = campaign.recipients.filter(status=Status.DEFERRED, retry_at__lte=timezone.now())
    return campaign.waves.filter(closed_at=None).exists() or retries.exists()


def reschedule(campaign: Campaign, rest: float = 0, problem: str = "") -> None:
    """Say when the sender should look at this campaign again."""
    if not campaign.unsent().exists():
        states.complete(campaign)
    with transaction.atomic():
        campaign.lock()
        if campaign.status != Campaign.Status.SENDING:
            return
        now, recipients = timezone.now(), campaign.recipients
        retry = recipients.filter(status=Status.DEFERRED).aggregate(at=Min("retry_at"))["at"]
        times = [campaign.next_wave_at, retry, now + timedelta(minutes=1)]
        soonest = now if has_work(campaign) else min(filter(None, times))
        campaign.due_at, campaign.problem = max(soonest, now + timedelta(seconds=rest)), problem
        campaign.save(update_fields=["due_at", "problem"])


class Queue:
    """Hands out a campaign's recipients with their variants, once that is committed."""

    def __init__(self, campaign: Campaign, written: set[int]) -> None:
        self._campaign = campaign
        self._written = written  # The variants that have a message.
        self._config = _config_of(campaign.experiment.project_id)

    def take(self, limit: int) -> list[Recipient] | None:
        """Up to `limit` recipients, less any that are suppressed. None when no more are due."""
        campaign = self._campaign
        if not Project.objects.filter(pk=self._config.id, config_version=self._config.version):
            self._config = _config_of(self._config.id)
        experiment = self._config.experiments[campaign.experiment.key]
        unwritten = _reachable(experiment) - self._written
        if unwritten or not (experiment.status == "running" or experiment.rollout):
            return None
        with transaction.atomic():
            campaign.lock()
            if campaign.status != Campaign.Status.SENDING:
                return None
            taken = self._retries(limit) or self._from_wave(limit)
            return self._assign(experiment, self._unsuppressed(taken)) if taken else None

    def _next(self, status: str, limit: int, **conditions: object) -> list[Recipient]:
        """A range that only the queue's index can serve.

        Given two equalities, PostgreSQL picks another index, and reads the list for each batch.
        """
        part = [status, self._campaign.pk]
        queued = RawSQL(
            "(status, campaign_id) BETWEEN (%s, %s) AND (%s, %s)", part * 2, BooleanField()
        )
        rows = Recipient.objects.filter(queued, **conditions)
        return list(rows.order_by("status", "campaign_id", "visitor")[:limit])

    def _retries(self, limit: int) -> list[Recipient]:
        return self._next(Status.DEFERRED, limit, retry_at__lte=timezone.now())

    def _from_wave(self, limit: int) -> list[Recipient]:
        wave = self._campaign.waves.filter(closed_at=None).first()
        if wave is None:
            return []
        taken = self._next(Status.WAITING, min(limit, wave.size - wave.taken))
        for recipient in taken:
            recipient.wave = wave.number
        wave.taken += len(taken)
        if wave.taken == wave.size or not taken:
            self._close(wave)
        wave.save()
        return taken

    def _close(self, wave: Wave) -> None:
        campaign, wave.closed_at = self._campaign, timezone.now()
        if not campaign.is_export and wave.number < campaign.wave_count:
            campaign.next_wave_at = wave.closed_at + timedelta(hours=campaign.wave_hours)
            campaign.save(update_fields=["next_wave_at"])

    def _unsuppressed(self, taken: list[Recipient]) -> list[Recipient]:
        barred = suppressions.among(self._config.id, [each.digest for each in taken])
        barred.update(each.digest for each in taken if each.is_erased)  # By the retention time.
        if ids := [each.pk for each in taken if each.digest in barred]:
            Recipient.objects.filter(pk__in=ids).update(status=Status.SUPPRESSED)
        return [each for each in taken if each.digest not in barred]

    def _assign(
        self, experiment: config.ExperimentConfig, taken: list[Recipient]
    ) -> list[Recipient]:
        declared = [*experiment.attributes, *experiment.context_by]
        columns = {name: plain_name(name) for name in (*declared, *self._campaign.columns)}
        asks = [
            enrolment.Ask(experiment, each.visitor, _attributes(each, columns)) for each in taken
        ]
        positions = {variant.key: variant.position for variant in experiment.variants}
        groups: dict[tuple[int | None, int], list[int]] = {}
        for each, decision in zip(taken, enrolment.decide(self._config, asks), strict=True):
            each.variant = positions[decision.variant]
            groups.setdefault((each.wave, each.variant), []).append(each.pk)
        status = Status.EXPORTED if self._campaign.is_export else Status.SENDING
        for (wave, variant), ids in groups.items():
            rows = Recipient.objects.filter(pk__in=ids)
            rows.update(status=status, wave=wave, variant=variant, sent_at=timezone.now())
        return taken


def _config_of(project_id: int) -> config.ProjectConfig:
    """A recipient's id is new in each campaign, so a holdout drawn on it would hold nobody out."""
    return replace(config.load(project_id), holdout=None)


def _reachable(experiment: config.ExperimentConfig) -> set[int]:
    """The variants that someone might be given."""
    weights = (allocation.weights for allocation in experiment.allocations.values())
    live = {position for each in weights for position, weight in enumerate(each) if weight}
    return {*live, (experiment.rollout or experiment.variants[0]).position}


def _attributes(recipient: Recipient, columns: dict[str, str]) -> dict[str, str]:
    cells = recipient.fields
    return {name: cells[key] for name, key in columns.items() if key in cells}
