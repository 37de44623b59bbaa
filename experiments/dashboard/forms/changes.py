"""What a variant changes on the page, one row for each change."""

from typing import Any

import tinycss2
from django import forms
from django.core.exceptions import ValidationError
from django.http import QueryDict

from experiments.dashboard.forms.base import Rows, rows
from experiments.dashboard.forms.fields import TextField, shown_when
from experiments.models.changes import MAX_CHANGES, parse_changes, validate_selector

# Each type's name on screen, and the fields that it needs.
TYPES = {
    "text": ("Change text", ("selector", "value")),
    "html": ("Replace HTML", ("selector", "value")),
    "link": ("Change link", ("selector", "value")),
    "image": ("Change image", ("selector", "value")),
    "style": ("Change style", ("selector", "value")),
    "hide": ("Hide", ("selector",)),
    "move": ("Move", ("selector", "position", "target")),
    "css": ("Add CSS", ("value",)),
    "javascript": ("Run JavaScript", ("selector", "value")),
}
POSITIONS = {
    "before": "Before",
    "after": "After",
    "prepend": "Inside, at the start of",
    "append": "Inside, at the end of",
}


class ChangeForm(forms.Form):
    type = forms.ChoiceField(
        label="Change", initial="text", choices=[(key, name) for key, (name, _) in TYPES.items()]
    )
    selector = forms.CharField(
        label="Element",
        required=False,
        widget=forms.TextInput({"class": "mono", "placeholder": "A CSS selector: h1, #buy"}),
    )
    position = forms.ChoiceField(label="To", choices=POSITIONS, initial="before", required=False)
    target = forms.CharField(
        label="This element", required=False, widget=forms.TextInput({"class": "mono"})
    )
    value = TextField(label="New content", rows=2, strip=False)

    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        for name in self.fields.keys() - {"type"}:
            types = (key for key, (_, needed) in TYPES.items() if name in needed)
            shown_when(self.fields[name], "type", *types)

    def clean(self) -> None:
        if self.errors:
            return
        kind = self.cleaned_data["type"]
        change = {"type": kind, **{name: self.cleaned_data[name] for name in TYPES[kind][1]}}
        field = None
        try:
            for field in ("selector", "target"):
                if change.get(field) or (field in change and kind != "javascript"):
                    validate_selector(change[field])
            field = "value" if "value" in change else None
            if kind == "style":
                change["value"] = _declarations(change["value"])
            parse_changes([change])[0].validate()
        except ValidationError as error:
            self.add_error(field, error)
        self.cleaned_data["change"] = change


def change_rows(data: QueryDict | None, changes: list[dict[str, Any]]) -> Rows:
    return rows(ChangeForm, "changes", data, [as_typed(change) for change in changes], MAX_CHANGES)


def as_typed(change: dict[str, Any]) -> dict[str, Any]:
    """A stored change with its `label`, and a style's properties written as CSS."""
    typed = {**change, "label": TYPES[change["type"]][0]}
    if change["type"] == "style":
        typed["value"] = "\n".join(f"{name}: {value};" for name, value in change["value"].items())
    return typed


def _declarations(css: str) -> dict[str, str]:
    parsed = tinycss2.parse_blocks_contents(css, skip_comments=True, skip_whitespace=True)
    if not parsed or any(node.type != "declaration" for node in parsed):
        raise ValidationError("Write a style as CSS properties, such as “color: red; margin: 0”.")
    return {node.name: tinycss2.serialize(node.value).strip() for node in parsed}
