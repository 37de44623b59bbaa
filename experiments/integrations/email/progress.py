"""How far a campaign has got."""

from dataclasses import dataclass, field
from datetime import datetime

from django.db.models import Count, Q

from experiments.integrations.email import waves
from experiments.models.campaign import Campaign, Recipient

FLAGS = Recipient.FLAGS


@dataclass
class WaveProgress:
    number: int
    size: int
    opened_at: datetime | None = None
    closed_at: datetime | None = None
    variants: dict[str, int] = field(default_factory=dict)


@dataclass
class Progress:
    recipients: int
    statuses: dict[str, int]
    activity: dict[str, int]
    waves: list[WaveProgress]  # Those to come are here too, with no time.
    busy: bool  # Whether a wave is under way, or about to be.

    @property
    def handled(self) -> int:
        return self.recipients - self.statuses["waiting"] - self.statuses["deferred"]


def progress_of(campaign: Campaign) -> Progress:
    keys = dict(campaign.experiment.variants.values_list("position", "key"))
    begun = {
        w.number: WaveProgress(
            w.number, w.size, w.opened_at, w.closed_at, dict.fromkeys(keys.values(), 0)
        )
        for w in campaign.waves.all()
    }
    statuses = dict.fromkeys(Recipient.Status.values, 0)
    activity = dict.fromkeys(FLAGS, 0)
    flags = {f"any_{flag}": Count("id", filter=Q(**{flag: True})) for flag in FLAGS}
    groups = campaign.recipients.values("status", "wave", "variant")
    for group in groups.annotate(rows=Count("id"), **flags):
        statuses[group["status"]] += group["rows"]
        for flag in FLAGS:
            activity[flag] += group[f"any_{flag}"]
        if group["wave"] in begun:
            begun[group["wave"]].variants[keys[group["variant"]]] += group["rows"]
    listed = list(begun.values())
    if campaign.status != Campaign.Status.STOPPED:
        promised = sum(wave.size - wave.taken for wave in campaign.waves.all())
        listed += _planned(campaign, len(listed) + 1, statuses["waiting"] - promised)
    under_way = statuses["sending"] or waves.is_due(campaign) or waves.has_work(campaign)
    busy = campaign.status == Campaign.Status.SENDING and bool(under_way)
    return Progress(sum(statuses.values()), statuses, activity, listed, busy)


def _planned(campaign: Campaign, first: int, waiting: int) -> list[WaveProgress]:
    planned = []
    for number in range(first, campaign.wave_count + 1):
        if waiting > 0:
            planned.append(
                WaveProgress(number, waves.size_of(number, campaign.wave_count, waiting))
            )
            waiting -= planned[-1].size
    return planned
