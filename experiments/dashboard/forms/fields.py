"""Form fields that speak as marketers do: percentages, lists of words, times in one zone."""

import json
from collections.abc import Mapping
from datetime import datetime, timedelta
from typing import Any

from django import forms
from django.core.exceptions import ValidationError
from django.utils import timezone
from django.utils.html import format_html

FURTHEST_SCHEDULE = timedelta(days=3_650)


def shown_when(field: forms.Field, other: str, *values: str) -> forms.Field:
    """The page shows `field` only while the field `other` of the same form has one of `values`."""
    field.widget.attrs |= {"data-when": other, "data-is": json.dumps(values)}
    return field


def cards(label: str, options: Mapping[str, tuple[str, str]], **more: Any) -> forms.ChoiceField:
    """A choice among a few options, each with a title and a sentence."""
    choices = [
        (value, format_html("<span><b>{}</b><small>{}</small></span>", *words))
        for value, words in options.items()
    ]
    return forms.ChoiceField(label=label, choices=choices, widget=Cards, **more)


class Cards(forms.RadioSelect):
    template_name = "parts/cards_input.html"


class PercentInput(forms.NumberInput):
    template_name = "parts/percent_input.html"


class PercentField(forms.FloatField):
    """Typed, limited and shown as a percentage; a fraction as `initial` and once cleaned."""

    widget = PercentInput

    def __init__(self, *, min_value: float = 0, max_value: float = 100, **options: Any) -> None:
        super().__init__(min_value=min_value, max_value=max_value, **options)

    def prepare_value(self, value: Any) -> Any:
        return f"{value * 100:.6g}" if isinstance(value, int | float) else value

    def clean(self, value: Any) -> float | None:
        percentage = super().clean(self.prepare_value(value) if self.disabled else value)
        return None if percentage is None else float(f"{percentage / 100:.12g}")

    def has_changed(self, initial: Any, data: Any) -> bool:
        return super().has_changed(self.to_python(self.prepare_value(initial)), data)


class NamesField(forms.Field):
    """A list, typed with commas."""

    def prepare_value(self, value: Any) -> Any:
        return ", ".join(value) if isinstance(value, list) else value

    def to_python(self, value: Any) -> list[str]:
        names = (self.prepare_value(value) or "").split(",")
        return [name.strip() for name in names if name.strip()]


class TextField(forms.CharField):
    """Several lines. Browsers send each line's end as CR LF."""

    def __init__(self, *, rows: int = 3, code: bool = False, **options: Any) -> None:
        looks = {"class": "mono", "spellcheck": "false"} if code else {}
        super().__init__(widget=forms.Textarea({"rows": rows, **looks}), required=False, **options)

    def to_python(self, value: Any) -> Any:
        return super().to_python(value and value.replace("\r\n", "\n"))


class PayloadField(TextField):
    """JSON, given as text in `initial`, and None when left empty."""

    def clean(self, value: Any) -> Any:
        text = super().clean(value)
        try:
            return json.loads(text) if text else None
        except (ValueError, RecursionError) as error:
            raise ValidationError(f"This is not valid JSON: {error}.") from error


class PageField(forms.URLField):
    widget = forms.TextInput(
        attrs={"inputmode": "url", "placeholder": "https://example.com/pricing"}
    )
    default_error_messages = {
        "invalid": "Enter a full address, such as https://example.com/pricing."
    }

    def __init__(self, **options: Any) -> None:
        super().__init__(assume_scheme="https", max_length=2_000, required=False, **options)


class ScheduleField(forms.DateTimeField):
    """A time in the active zone, which is the project's, whatever the browser's is."""

    widget = forms.DateTimeInput(attrs={"type": "datetime-local"}, format="%Y-%m-%dT%H:%M")
    default_error_messages = {"invalid": "Enter a date and a time."}

    @staticmethod
    def check_is_ahead(moment: datetime) -> None:
        now = timezone.localtime()
        if moment <= now:
            raise ValidationError(
                f"That has passed: it is {now:%H:%M on %d %b %Y} in {now.tzinfo}."
            )
        if moment > now + FURTHEST_SCHEDULE:
            raise ValidationError("Choose a time within ten years.")
