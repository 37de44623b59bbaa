"""Thompson sampling, one visitor at a time. The seed replays the story up to any visitor."""

from typing import Any

from django import forms
from django.http import HttpResponse
from django.shortcuts import render

from accounts.access import ProjectRequest, project_view
from accounts.models import Project, Role
from experiments.dashboard.report import charts
from experiments.dashboard.tools.fields import RatesField, SeedField, ToolForm
from experiments.dashboard.tools.simulator import variant_names
from experiments.stats import curves, thompson_draws

MAX_STEP = 10_000
MOVES = {
    "back": ("Back", -1),
    "next": ("Next visitor", 1),
    "ten": ("+10", 10),
    "hundred": ("+100", 100),
    "thousand": ("+1,000", 1_000),
}


class DrawsForm(ToolForm):
    rates = RatesField(initial="20, 35, 25")
    seed = SeedField()
    step = forms.IntegerField(initial=1, min_value=1, max_value=MAX_STEP, widget=forms.HiddenInput)


@project_view(Role.VIEWER)
def draws(request: ProjectRequest, project: Project) -> HttpResponse:
    form = DrawsForm(request.GET)
    story = _story(**form.cleaned_data) if form.is_valid() else {}
    return render(request, "tools/draws.html", {"form": form, **story})


def _story(rates: list[float], seed: int, step: int) -> dict[str, Any]:
    draw, names = thompson_draws(rates, step, seed=seed)[-1], variant_names(rates)
    drawn, posterior = curves(draw.posterior), draw.posterior
    series = [charts.Series(*each) for each in zip(names, drawn.x, drawn.density, strict=True)]
    axis = charts.Axis.around(drawn.x)
    return {
        "step": step,
        "draw": draw,
        "shown": names[draw.chosen],
        "chart": charts.density_chart(
            "Each variant's Beta curve, with a line at its draw.", series
        ),
        "rows": [
            {
                "name": name,
                "visitors": int(posterior.a[at] + posterior.b[at]) - 2,
                "conversions": int(posterior.a[at]) - 1,
                "curve": f"Beta({posterior.a[at]:.0f}, {posterior.b[at]:.0f})",
                "sample": draw.samples[at],
                "at": axis.at(draw.samples[at]),
            }
            for at, name in enumerate(names)
        ],
        "moves": [
            (key, label, min(max(step + move, 1), MAX_STEP)) for key, (label, move) in MOVES.items()
        ],
    }
