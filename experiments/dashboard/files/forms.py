from collections.abc import Sequence
from typing import Any

from django import forms
from django.forms.boundfield import BoundField

from experiments.dashboard.tools.fields import SplitField
from experiments.integrations.files.columns import NONE, Columns
from experiments.integrations.files.options import Options

ROLES = list(vars(Columns()))
AUTOMATIC = ("", "Automatic")


def _from_file(label: str) -> forms.CharField:
    """Its choices are known only once the file is read, and the reader checks them."""
    return forms.CharField(
        label=label, required=False, strip=False, widget=forms.Select(choices=[AUTOMATIC])
    )


class UploadForm(forms.Form):
    file = forms.FileField(label="CSV or Excel file")
    show = _from_file("Experiment to show")

    variant = _from_file("Variant column")
    visitors = _from_file("Number of visitors")
    visitor = _from_file("Visitor id")
    conversions = _from_file("Conversions")
    value = _from_file("Value, such as revenue")
    day = _from_file("Day")
    experiment = _from_file("Experiment column")

    control = _from_file("Control")
    split = SplitField()
    cumulative = forms.NullBooleanField(
        label="Totals per day are",
        required=False,
        widget=forms.Select(choices=[AUTOMATIC, ("false", "Daily"), ("true", "Cumulative")]),
    )
    decimal = forms.ChoiceField(
        label="Decimal mark",
        required=False,
        choices=[AUTOMATIC, (".", "Point: 1,234.50"), (",", "Comma: 1.234,50")],
    )
    sheet = forms.CharField(required=False, widget=forms.TextInput({"placeholder": "Automatic"}))
    lower_is_better = forms.BooleanField(required=False)

    def __init__(self, data: Any = None, files: Any = None) -> None:
        super().__init__(data, files, label_suffix="")

    @property
    def choices(self) -> list[BoundField]:
        return [field for field in self if field.name not in ("file", "show")]

    @property
    def has_choices(self) -> bool:
        return any(field.name in self.changed_data for field in self.choices)

    def options(self) -> Options:
        given = self.cleaned_data
        return Options(
            Columns(**{role: given[role] or None for role in ROLES}),
            control=given["control"] or None,
            sheet=given["sheet"] or None,
            decimal=given["decimal"] or None,
            split=given["split"],
            cumulative=given["cumulative"],
            lower_is_better=given["lower_is_better"],
        )

    def offer_columns(self, columns: Sequence[str]) -> None:
        for role in ROLES:
            self.offer(role, columns, [AUTOMATIC, (NONE, "None")])

    def offer(
        self, name: str, values: Sequence[str], first: Sequence[tuple[str, str]] = (AUTOMATIC,)
    ) -> None:
        self.fields[name].widget.choices = [*first, *((value, value) for value in values)]
