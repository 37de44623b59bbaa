"""Measures each organisation's visitors, and holds it to its plan."""

from collections import Counter, defaultdict

from django.core.cache import cache
from django.db.models import OuterRef, QuerySet, Subquery, Sum
from django.utils import timezone

from accounts import plans
from accounts.models import Organisation
from experiments.models import Count, Experiment
from experiments.models.fields import DAY, to_micros
from experiments.models.ranking import Impression, ItemCount

RECOUNT_SECONDS = 3_600


def enforce_plans() -> None:
    month = timezone.now().replace(day=1, hour=0, minute=0, second=0, microsecond=0)
    first_day = to_micros(month) // DAY
    experiments = Experiment.objects.filter(is_holdout=False).exclude(finished_at__lt=month)
    enrolments, rankings = _enrolments(experiments, first_day), defaultdict(list)
    for ranking in experiments.filter(mode=Experiment.Mode.RANKING).select_related("project"):
        rankings[ranking.project.organisation_id].append(ranking)
    for organisation in Organisation.objects.select_related("plan"):
        visitors = enrolments[organisation.pk]
        limit = organisation.plan.monthly_visitors if organisation.plan else None
        if limit is not None and (its := rankings[organisation.pk]):
            visitors += _ranked_visitors(organisation, its, first_day, limit - visitors)
        if visitors != organisation.monthly_visitors:
            Organisation.objects.filter(pk=organisation.pk).update(monthly_visitors=visitors)
    plans.enforce_everywhere()


def _enrolments(experiments: QuerySet[Experiment], first_day: int) -> Counter[int]:
    """By organisation. A visitor in two experiments is two."""
    counts = Count.objects.filter(
        experiment=OuterRef("pk"), segment="", goal="", day__gte=first_day
    )
    each = Subquery(counts.values("experiment").annotate(n=Sum("visitors")).values("n"))
    totals = experiments.order_by().values_list("project__organisation")
    return Counter(dict(totals.annotate(n=Sum(each, default=0))))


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
