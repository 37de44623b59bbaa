"""Uses the dashboard's forms through Django's test client, as a browser would."""

from django.forms.widgets import Input
from django.urls import reverse


def url_of(name, experiment, *more):
    return reverse(name, args=[experiment.project_id, experiment.key, *more])


def as_shown(client, url):
    """What the form at `url` would post if nothing were typed."""
    context = client.get(url).context
    forms = [context["form"]]
    if hasattr(rows := context.get("rows"), "management_form"):
        forms += [rows.management_form, *rows]
    fields = [field for form in forms for field in form if not field.field.disabled]
    return {f.html_name: _text(f) for f in fields if f.value() is not None}


def submit(client, url, rows=None, /, **typed):
    """Post the form at `url` with these fields typed, and its list of rows replaced."""
    data = as_shown(client, url)
    if rows is not None:
        prefix = next(name for name in data if name.endswith("TOTAL_FORMS")).split("-")[0]
        data = {name: value for name, value in data.items() if not name.startswith(f"{prefix}-")}
        data |= {f"{prefix}-TOTAL_FORMS": len(rows), f"{prefix}-INITIAL_FORMS": 0}
        for index, row in enumerate(rows):
            data |= {f"{prefix}-{index}-{name}": value for name, value in row.items()}
    return client.post(url, data | typed)


def refusal(response, field="__all__", row=None):
    """The cause that a refused form gives beside `field`."""
    assert response.status_code == 400
    form = response.context["form"] if row is None else response.context["rows"][row]
    return " ".join(form.errors[field])


def _text(field):
    widget = field.field.widget
    if isinstance(field.value(), bool):
        return "on" if field.value() else ""
    return widget.format_value(field.value()) or "" if isinstance(widget, Input) else field.value()
