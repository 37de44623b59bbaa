"""The project's holdout."""

from django import forms
from django.http import HttpResponse, QueryDict

from accounts.access import ProjectRequest, project_view
from accounts.models import Project, Role
from accounts.views.refusals import posted
from experiments import lifecycle
from experiments.dashboard.forms.fields import PercentField
from experiments.dashboard.forms.measures import Goals, goal_field
from experiments.dashboard.refusals import refusals_on
from experiments.dashboard.views.base import go, show
from experiments.models import Experiment


class HoldoutForm(forms.Form):
    share = PercentField(
        label="Visitors to hold out",
        initial=0.05,
        max_value=50,
        help_text="A larger share gives an answer sooner, and leaves fewer for experiments.",
    )

    def __init__(self, data: QueryDict | None, goals: Goals) -> None:
        super().__init__(data)
        self.fields["goal"] = goal_field(goals, "Goal to measure")


@project_view(Role.VIEWER, write=Role.EDITOR)
def holdout(request: ProjectRequest, project: Project) -> HttpResponse:
    goals = {goal.key: goal for goal in project.goals.all()}
    form = HoldoutForm(posted(request), goals)
    if form.is_valid():
        with refusals_on(form):
            started = lifecycle.start_holdout(project, by=request.user.email, **form.cleaned_data)
            return go("experiment", started)
    holdouts = project.experiments.filter(is_holdout=True).select_related("report", "campaign")
    return show(
        request,
        "holdout",
        form=form,
        has_goals=bool(goals),
        holdouts=holdouts.prefetch_related("variants", "goals__goal"),
        is_live=holdouts.exclude(status=Experiment.Status.FINISHED).exists(),
    )
