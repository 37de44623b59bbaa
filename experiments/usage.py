"""Measures each organisation's visitors, and holds it to its plan."""

from django.db.models import Sum
from django.utils import timezone

from accounts import plans
from accounts.models import Organisation
from experiments.models import Count, Experiment

SECONDS_A_DAY = 86_400


def visitors_this_month(organisation: Organisation) -> int:
    """Enrolments since the month began in UTC. A visitor in two experiments is two."""
    month = timezone.now().replace(day=1, hour=0, minute=0, second=0, microsecond=0)
    experiments = Experiment.objects.filter(project__organisation=organisation, is_holdout=False)
    counts = Count.objects.filter(
        experiment__in=experiments.exclude(finished_at__lt=month),
        segment="",
        goal="",
        day__gte=int(month.timestamp()) // SECONDS_A_DAY,
    )
    visitors: int = counts.aggregate(sum=Sum("visitors", default=0))["sum"]
    return visitors


def enforce_plans() -> None:
    for organisation in Organisation.objects.select_related("plan"):
        visitors = visitors_this_month(organisation)
        if visitors != organisation.monthly_visitors:
            organisation.monthly_visitors = visitors
            Organisation.objects.filter(pk=organisation.pk).update(monthly_visitors=visitors)
        plans.enforce(organisation)
