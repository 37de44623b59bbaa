"""Measures each organisation's visitors, and holds it to its plan."""

from django.core.cache import cache
from django.db.models import Sum
from django.utils import timezone

from accounts import plans
from accounts.models import Organisation
from experiments.models import Count, Experiment
from experiments.models.fields import DAY, to_micros
from experiments.models.ranking import Impression, ItemCount

RECOUNT_SECONDS = 3_600


def enforce_plans() -> None:
    for organisation in Organisation.objects.select_related("plan"):
        visitors = _visitors_this_month(organisation)
        if visitors != organisation.monthly_visitors:
            organisation.monthly_visitors = visitors
            Organisation.objects.filter(pk=organisation.pk).update(monthly_visitors=visitors)
        plans.enforce(organisation)


def _visitors_this_month(organisation: Organisation) -> int:
    """Enrolments since the month began in UTC. A visitor in two experiments is two."""
    month = timezone.now().replace(day=1, hour=0, minute=0, second=0, microsecond=0)
    first_day = to_micros(month) // DAY
    experiments = Experiment.objects.filter(project__organisation=organisation, is_holdout=False)
    experiments = experiments.exclude(finished_at__lt=month)
    counts = Count.objects.filter(experiment__in=experiments, segment="", goal="")
    visitors: int = counts.filter(day__gte=first_day).aggregate(n=Sum("visitors", default=0))["n"]
    limit = organisation.plan.monthly_visitors if organisation.plan else None
    if limit is not None and (rankings := list(experiments.filter(mode=Experiment.Mode.RANKING))):
        visitors += _ranked_visitors(organisation, rankings, first_day, limit - visitors)
    return visitors


def _ranked_visitors(
    organisation: Organisation, rankings: list[Experiment], first_day: int, room: int
) -> int:
    """Rankings keep no count of visitors, so this takes a scan of their raw rows.

    A list has one visitor. So the last scan stands for an hour, unless enough lists have been
    shown since then to fill the `room` that the plan has left.
    """
    first_places = ItemCount.objects.filter(experiment__in=rankings, position=0)
    lists = first_places.aggregate(n=Sum("impressions", default=0))["n"]
    name = f"ranked visitors {organisation.pk} {first_day}"
    if last := cache.get(name):
        visitors, lists_then = last
        if not visitors < room <= visitors + lists - lists_then:
            return int(visitors)
    shown = Impression.objects.filter(time__gte=first_day * DAY).values("visitor").distinct()
    visitors = sum(shown.filter(project=r.project_id, experiment=r).count() for r in rankings)
    cache.set(name, (visitors, lists), RECOUNT_SECONDS)
    return visitors
