"""What a plan allows. Past a limit only enrolment stops: nothing else does, and no data goes."""

from collections import Counter
from dataclasses import dataclass
from datetime import timedelta
from typing import Any, Literal

from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import Count, QuerySet
from django.utils import timezone

from accounts.models import AuditEntry, Invitation, Membership, Organisation, Plan, Project

TRIAL = timedelta(days=14)


@dataclass(frozen=True)
class Meter:
    label: str
    used: int
    limit: int | None

    @property
    def is_full(self) -> bool:
        return self.limit is not None and self.used >= self.limit

    @property
    def is_over(self) -> bool:
        return self.limit is not None and self.used > self.limit

    @property
    def is_nearly_full(self) -> bool:
        return self.limit is not None and self.used >= 0.8 * self.limit


class Census:
    """The projects and seats of each organisation, or of those that `only` picks."""

    def __init__(self, **only: Organisation) -> None:
        def count(rows: QuerySet[Any]) -> Counter[int]:
            theirs = rows.filter(**only).order_by().values_list("organisation")
            return Counter(dict(theirs.annotate(Count("pk"))))

        self.projects = count(Project.objects.all())
        # An invitation holds its seat, so that accepting one never takes the team past its plan.
        self.seats = count(Membership.objects.all()) + count(Invitation.objects.pending())


def on_trial(name: str) -> Organisation:
    """An unsaved organisation on the plan for trials, or with no limits if there is none."""
    plan = Plan.objects.filter(for_trials=True).first()
    return Organisation(
        name=name, plan=plan, trial_ends_at=timezone.now() + TRIAL if plan else None
    )


def meters(organisation: Organisation, census: Census | None = None) -> dict[str, Meter]:
    plan, census = organisation.plan or Plan(), census or Census(organisation=organisation)
    return {
        "visitors": Meter("visitors a month", organisation.monthly_visitors, plan.monthly_visitors),
        "projects": Meter("projects", census.projects[organisation.pk], plan.projects),
        "seats": Meter("seats", census.seats[organisation.pk], plan.seats),
    }


def require_room(organisation: Organisation, what: Literal["projects", "seats"]) -> None:
    meter = meters(organisation)[what]
    if meter.is_full:
        raise ValidationError(f"Your plan's limit of {what} is {meter.limit:,}, and it is reached.")


def why_not_enrolling(organisation: Organisation, census: Census | None = None) -> str | None:
    if organisation.trial_is_over:
        return "Your trial has ended."
    if organisation.plan is None:
        return None
    for name, meter in meters(organisation, census).items():
        if meter.is_full if name == "visitors" else meter.is_over:
            return f"You have used {meter.used:,} of your plan's {meter.limit:,} {meter.label}."
    return None


def enforce(organisation: Organisation) -> None:
    """Stop or resume enrolment in the organisation's projects, in every server process."""
    reason = why_not_enrolling(organisation)
    enrolling = reason is None
    for project in organisation.projects.exclude(enrolling=enrolling):
        with transaction.atomic():
            project.enrolling = enrolling
            project.save(update_fields=["enrolling"])
            action = "resumed enrolment" if enrolling else f"stopped enrolment. {reason}"
            AuditEntry.record(project, "Liftwise", action)


def enforce_everywhere() -> None:
    """A fixed number of queries, apart from organisations whose enrolment has to change."""
    census, states = Census(), set(Project.objects.values_list("organisation", "enrolling"))
    for organisation in Organisation.objects.select_related("plan"):
        enrolling = why_not_enrolling(organisation, census) is None
        if (organisation.pk, not enrolling) in states:
            enforce(organisation)
