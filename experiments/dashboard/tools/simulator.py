from string import ascii_uppercase
from typing import Any

import numpy as np
from django import forms
from django.http import HttpResponse
from django.shortcuts import render

from accounts.access import ProjectRequest, project_view
from accounts.models import Project, Role
from experiments.dashboard.report import charts
from experiments.dashboard.report.charts import Axis, Series
from experiments.dashboard.tools.fields import CountField, RatesField, SeedField, ToolForm
from experiments.stats import Scenario
from experiments.stats.race import race

MAX_UPDATES = 200
MAX_WORK = 3_000  # Runs times updates: a second or two.


class SimulatorForm(ToolForm):
    rates = RatesField(initial="5, 6, 4.5")
    visitors = CountField(
        label="Visitors per update", initial="2,000", min_value=1, max_value=1_000_000
    )
    updates = forms.IntegerField(
        initial=28, min_value=2, max_value=MAX_UPDATES, help_text="How often the weights change."
    )
    delay = forms.IntegerField(
        label="Conversion delay",
        initial=0,
        min_value=0,
        max_value=MAX_UPDATES,
        help_text="In updates, on average.",
    )
    runs = forms.IntegerField(
        initial=50, min_value=1, max_value=500, help_text="The results are their average."
    )
    seed = SeedField()

    def clean(self) -> dict[str, Any]:
        runs, updates = (self.cleaned_data.get(name, 1) for name in ("runs", "updates"))
        if runs * updates > MAX_WORK:
            self.add_error(
                "runs",
                f"With {updates} updates, the limit is {MAX_WORK // updates} runs. "
                "The command “liftwise simulate” allows more.",
            )
        return self.cleaned_data


@project_view(Role.VIEWER)
def simulator(request: ProjectRequest, project: Project) -> HttpResponse:
    form = SimulatorForm(request.GET)
    results = _results(**form.cleaned_data) if form.is_valid() else {}
    return render(request, "tools/simulator.html", {"form": form, **results})


def variant_names(rates: list[float]) -> list[str]:
    return [f"{ascii_uppercase[at]} ({charts.percent(rate)})" for at, rate in enumerate(rates)]


def _results(
    rates: list[float], visitors: int, updates: int, delay: int, runs: int, seed: int
) -> dict[str, Any]:
    standings = race(Scenario(rates, visitors, updates, delay=delay), runs=runs, seed=seed)
    so_far = visitors * np.arange(updates + 1)
    lost = [Series(each.policy, so_far, np.append(0, each.regret)) for each in standings]
    regret = charts.line_chart("Conversions lost by each policy. The table has the totals.", lost)
    traffic = {}
    for each in standings:
        steps, shares = np.repeat(so_far, 2)[1:-1], np.repeat(each.traffic, 2, axis=0)
        series = [Series(name, steps, shares[:, k]) for k, name in enumerate(variant_names(rates))]
        traffic[each.policy] = charts.share_chart(
            f"Each variant's share of traffic under {each.policy}.",
            series,
            x_axis=Axis(0, so_far[-1], [0, so_far[-1] // 2, so_far[-1]]),
        )
    rows = [
        (each.policy, each.regret[-1], each.regret_error, each.traffic_to_best[-1])
        for each in standings
    ]
    return {"regret": regret, "traffic": traffic.items(), "rows": rows, "visitors": so_far[-1]}
