from typing import Any

from django import forms
from django.http import HttpResponse
from django.shortcuts import render

from accounts.access import ProjectRequest, project_view
from accounts.models import Project, Role
from experiments.dashboard.forms.fields import PercentField
from experiments.dashboard.tools.fields import CountField, ToolForm
from experiments.stats import Plan, plan
from experiments.stats.planner import PATIENCE_DAYS

MIN_LIFT = 0.001
OTHER_LIFTS = (0.5, 1, 1.5, 2, 3)  # Multiples of the one asked about.


class PlannerForm(ToolForm):
    rate = PercentField(label="Conversion rate today", initial="5", min_value=0.001, max_value=99)
    lift = PercentField(
        label="Lift to detect",
        initial="10",
        min_value=-99,
        max_value=1_000,
        help_text="Relative: 10 turns a rate of 5% into 5.5%.",
    )
    daily_visitors = CountField(
        label="Visitors a day", initial="2,000", min_value=1, help_text="Over all variants."
    )
    variants = forms.IntegerField(
        initial=2, min_value=2, max_value=100, help_text="Including the control."
    )
    days_available = forms.IntegerField(
        label="Days you can wait",
        initial=PATIENCE_DAYS,
        min_value=1,
        max_value=3_650,
        help_text="Such as until a sale ends.",
    )

    def clean(self) -> dict[str, Any]:
        values = self.cleaned_data
        if abs(values.get("lift", 1)) < MIN_LIFT:
            self.add_error("lift", f"Enter a lift of at least {MIN_LIFT:.1%}, up or down.")
        elif not _possible(values.get("rate", 0), values.get("lift", 0)):
            self.add_error("lift", "That lift would take the rate to 100% or more.")
        return values


@project_view(Role.VIEWER)
def planner(request: ProjectRequest, project: Project) -> HttpResponse:
    form = PlannerForm(request.GET)
    context: dict[str, Any] = {"form": form}
    if form.is_valid():
        asked = form.cleaned_data
        plans = _plans(**asked)
        context |= {"asked": asked, "plan": plans[asked["lift"]], "plans": plans.items()}
    return render(request, "tools/planner.html", context)


def _plans(rate: float, lift: float, **options: Any) -> dict[float, Plan]:
    lifts = [lift * multiple for multiple in OTHER_LIFTS]
    return {each: plan(rate, each, **options) for each in lifts if _possible(rate, each)}


def _possible(rate: float, lift: float) -> bool:
    return lift > -1 and rate * (1 + lift) < 1
