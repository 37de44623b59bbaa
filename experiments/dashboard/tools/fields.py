from typing import Any

from django import forms
from django.core.exceptions import ValidationError
from django.http import QueryDict

from experiments.dashboard.forms.fields import PercentField
from experiments.integrations.files.counts import whole_number

MAX_RATES = 8


class ToolForm(forms.Form):
    """Bound to the query string, so that a result has an address; initial values fill the gaps."""

    def __init__(self, query: QueryDict) -> None:
        initial = {name: field.initial for name, field in self.base_fields.items()}
        super().__init__(initial | query.dict(), label_suffix="")


class CountField(forms.IntegerField):
    """Takes `44,700` as pasted from a report."""

    widget = forms.TextInput(attrs={"inputmode": "numeric", "autocomplete": "off"})

    def to_python(self, value: Any) -> int | None:
        text = "" if value is None else str(value).strip()
        try:
            return whole_number(text) if text else None
        except ValueError as error:
            raise ValidationError(f"You entered “{text[:50]}”, {error}.") from error


class RatesField(forms.CharField):
    def __init__(self, initial: str) -> None:
        super().__init__(
            label="True conversion rates (%)",
            initial=initial,
            max_length=200,
            help_text=f"2 to {MAX_RATES} rates, with commas between them. No policy is told them.",
        )

    def clean(self, value: Any) -> list[float | None]:
        parts = super().clean(value).replace("%", " ").replace(",", " ").split()
        if not 2 <= len(parts) <= MAX_RATES:
            raise ValidationError(f"Give 2 to {MAX_RATES} rates, such as 5, 6, 4.5.")
        return [PercentField().clean(part) for part in parts]


class SplitField(forms.CharField):
    def __init__(self) -> None:
        super().__init__(
            label="Planned split",
            required=False,
            max_length=1_000,
            widget=forms.TextInput(attrs={"placeholder": "Even"}),
            help_text="Such as 90/10, with the control first, or “unknown”.",
        )


class SeedField(forms.IntegerField):
    def __init__(self) -> None:
        super().__init__(
            initial=1, min_value=0, max_value=10**9, help_text="Another seed, other luck."
        )
