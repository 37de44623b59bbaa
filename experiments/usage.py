"""Measures each organisation's visitors, and holds it to its plan."""

from django.db.models import Sum
from django.utils import timezone

from accounts import plans
from accounts.models import Organisation
from experiments.models import Count, Experiment
from experiments.models.fields import DAY
from experiments.models.ranking import Impression


def visitors_this_month(organisation: Organisation) -> int:
    """Enrolments since the month began in UTC. A visitor in two experiments is two."""
    month = timezone.now().replace(day=1, hour=0, minute=0, second=0, microsecond=0)
    first_day = int(month.timestamp()) // 86_400
    experiments = Experiment.objects.filter(project__organisation=organisation, is_holdout=False)
    experiments = experiments.exclude(finished_at__lt=month)
    counts = Count.objects.filter(experiment__in=experiments, segment="", goal="")
    visitors: int = counts.filter(day__gte=first_day).aggregate(n=Sum("visitors", default=0))["n"]
    # Rankings keep no count of visitors. Their raw rows are read only where a limit needs it.
    if organisation.plan and organisation.plan.monthly_visitors is not None:
        for ranking in experiments.filter(mode=Experiment.Mode.RANKING):
            shown = Impression.objects.filter(project=ranking.project_id, experiment=ranking)
            visitors += shown.filter(time__gte=first_day * DAY).values("visitor").distinct().count()
    return visitors


def enforce_plans() -> None:
    for organisation in Organisation.objects.select_related("plan"):
        visitors = visitors_this_month(organisation)
        if visitors != organisation.monthly_visitors:
            organisation.monthly_visitors = visitors
            Organisation.objects.filter(pk=organisation.pk).update(monthly_visitors=visitors)
        plans.enforce(organisation)
