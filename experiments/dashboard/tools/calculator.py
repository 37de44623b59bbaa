from itertools import islice, zip_longest
from string import ascii_uppercase
from typing import Any

from django import forms
from django.http import HttpResponse, QueryDict
from django.shortcuts import render

from accounts.access import ProjectRequest, project_view
from accounts.models import Project, Role
from experiments.analysis.report import Json, Tally, build_report
from experiments.dashboard.tools.fields import CountField, SplitField, ToolForm
from experiments.integrations.files.errors import FileError
from experiments.integrations.files.options import planned_weights

MAX_ROWS = len(ascii_uppercase)
EXAMPLE = QueryDict("visitors=800&conversions=40&visitors=800&conversions=56")


class CalculatorForm(ToolForm):
    split = SplitField()
    lower_is_better = forms.BooleanField(required=False, help_text="As for unsubscribes.")


class RowForm(forms.Form):
    """Every row's inputs have the same names, so that the address stays short."""

    name = forms.CharField(max_length=100, required=False)
    visitors = CountField(required=False)
    conversions = CountField(required=False)

    def clean(self) -> dict[str, Any]:
        visitors, conversions = (self.cleaned_data.get(n) for n in ("visitors", "conversions"))
        if not self.errors and (conversions or 0) > (visitors or 0):
            self.add_error(
                None,
                f"{conversions:,} conversions of {visitors or 0:,} visitors. "
                "Conversions cannot exceed visitors.",
            )
        return self.cleaned_data


@project_view(Role.VIEWER)
def calculator(request: ProjectRequest, project: Project) -> HttpResponse:
    form, rows = CalculatorForm(request.GET), _rows(request.GET)
    context = {
        "form": form,
        "rows": rows,
        "report": _report(form, rows),
        "is_example": "visitors" not in request.GET,
        "has_room": len(rows) < MAX_ROWS,
    }
    return render(request, "tools/calculator.html", context)


def _rows(query: QueryDict) -> list[RowForm]:
    given = query if "visitors" in query else EXAMPLE
    typed = list(islice(zip_longest(*map(given.getlist, RowForm.base_fields)), MAX_ROWS))
    count = max(2, len(typed) + ("add" in query))
    typed += [(None, None, None)] * (count - len(typed))
    return [
        RowForm({"name": name or letter, "visitors": seen or "", "conversions": converted or ""})
        for letter, (name, seen, converted) in zip(ascii_uppercase, typed, strict=False)
    ]


def _report(form: CalculatorForm, rows: list[RowForm]) -> Json | None:
    for number, row in enumerate(rows, start=1):
        for errors in row.errors.values():
            form.add_error(None, f"Row {number}: {errors[0]}")
    if not form.is_valid():
        return None
    values = [row.cleaned_data for row in rows]
    # A row that is still being typed is left out, not taken to have no conversions.
    values[2:] = [row for row in values[2:] if None not in (row["visitors"], row["conversions"])]
    if any(None in (row["visitors"], row["conversions"]) for row in values):
        return None
    names = [row["name"] for row in values]
    if len(set(names)) < len(names):
        form.add_error(None, "Give each variant a name of its own.")
        return None
    try:
        weights = planned_weights(form.cleaned_data["split"], len(names))
    except FileError as error:
        form.add_error("split", str(error))
        return None
    visitors, conversions = ([row[name] for row in values] for name in ("visitors", "conversions"))
    tally = Tally(visitors, conversions, lower_is_better=form.cleaned_data["lower_is_better"])
    return build_report(names, tally, weights=weights)
