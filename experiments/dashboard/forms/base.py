"""What the forms of an experiment have in common."""

from collections.abc import Callable, Iterable, Sequence
from itertools import count
from typing import Any

from django import forms
from django.http import QueryDict
from django.utils.text import slugify

from experiments import lifecycle
from experiments.lifecycle.editing import FIELDS
from experiments.models import Experiment


class LockableForm(forms.Form):
    """Refuses a post from a page that was opened before some of its fields were locked."""

    def full_clean(self) -> None:
        super().full_clean()
        # A browser never posts a disabled field, and Django would drop its value in silence.
        if any(field.disabled and name in self.data for name, field in self.fields.items()):
            self.add_error(
                None,
                "Nothing was saved: the experiment started or finished while this page was open, "
                "which locked some of these settings.",
            )


class SettingsForm(LockableForm):
    """Fields named after an experiment's settings start from them, and lock as they do."""

    def __init__(self, data: QueryDict | None, experiment: Experiment) -> None:
        settings = [name for name in self.base_fields if name in FIELDS]
        super().__init__(data, initial={name: getattr(experiment, name) for name in settings})
        self.experiment = experiment
        self.lock(set(settings) - set(lifecycle.editable_fields(experiment)))

    def lock(self, names: Iterable[str]) -> None:
        for name in names:
            self.fields[name].disabled = True

    def changes(self) -> dict[str, Any]:
        """The arguments of `lifecycle.update`."""
        return {name: self.cleaned_data[name] for name in self.changed_data if name in FIELDS}


class Rows(forms.BaseFormSet[Any]):
    """A list that the page lengthens and shortens. What is posted replaces the whole list."""

    deletion_widget = forms.HiddenInput

    def initial_form_count(self) -> int:
        # Posted rows are all new, so none is compared with one that has since moved or gone.
        return 0 if self.is_bound else super().initial_form_count()

    def kept(self) -> list[forms.Form]:
        return [form for form in self.forms if form.cleaned_data and form not in self.deleted_forms]


def rows(
    form: type[forms.Form],
    prefix: str,
    data: QueryDict | None,
    initial: Sequence[dict[str, Any]],
    limit: int,
    **form_kwargs: Any,
) -> Rows:
    factory: Callable[..., Any] = forms.formset_factory(
        form, Rows, extra=0, can_delete=True, max_num=limit, validate_max=True
    )
    too_many = {"too_many_forms": f"There can be at most {limit}."}
    shown = initial if data is None else None
    formset: Rows = factory(
        data, prefix=prefix, initial=shown, form_kwargs=form_kwargs, error_messages=too_many
    )
    return formset


def key_from(name: str, fallback: str, taken: Iterable[str] = ()) -> str:
    """A key that code can use for something that was given only a name."""
    stem, taken = slugify(name)[:56].strip("-_") or fallback, set(taken)
    candidates = (f"{stem}-{number}" if number > 1 else stem for number in count(1))
    return next(key for key in candidates if key not in taken)
