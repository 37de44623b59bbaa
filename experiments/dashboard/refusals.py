"""Showing the lifecycle's refusals on the form that caused them."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

from django.contrib import messages
from django.core.exceptions import NON_FIELD_ERRORS, ValidationError
from django.forms import BaseForm
from django.http import HttpRequest

from experiments.lifecycle import StateError

_IN_ROW = re.compile(r"(\w+)\[(\d+)\]\.(\w+)")


@contextmanager
def refusals_on(form: BaseForm, **rows: Sequence[BaseForm]) -> Iterator[None]:
    """Turn a ValidationError or StateError into errors of `form`, and carry on after the block.

    An error in `variants[1].weight` goes to the second form of `variants=`, if that is given.
    """
    try:
        yield
    except StateError as error:
        form.add_error(None, str(error))
    except ValidationError as error:
        for field, causes in error.update_error_dict({}).items():
            _add(form, rows, field, causes)


@contextmanager
def refusals_as_messages(request: HttpRequest) -> Iterator[None]:
    """The same for a button that has no form to show."""
    try:
        yield
    except StateError as error:
        messages.error(request, str(error))
    except ValidationError as error:
        messages.error(request, " ".join(error.messages))


def _add(form: BaseForm, rows: Mapping[str, Sequence[BaseForm]], field: str, causes: Any) -> None:
    if found := _IN_ROW.fullmatch(field):
        field = found[3]
        if found[1] in rows:
            form = rows[found[1]][int(found[2])]
    shown = field in form.fields and not form[field].is_hidden
    form.add_error(field if shown else NON_FIELD_ERRORS, causes)
