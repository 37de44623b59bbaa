"""The operators' view of experiments and goals. Every change goes through `lifecycle`."""

from collections.abc import Callable
from typing import Any

from django import forms
from django.contrib import admin, messages
from django.core.exceptions import ValidationError
from django.db.models import QuerySet
from django.http import HttpRequest
from unfold.admin import StackedInline, TabularInline
from unfold.widgets import UnfoldAdminTextInputWidget

from accounts.access import UserRequest
from accounts.admin import OperatorAdmin
from experiments import lifecycle
from experiments.lifecycle import goals, variants
from experiments.models import Experiment, ExperimentGoal, Goal, Variant


class LifecycleAdmin(OperatorAdmin):
    """Shows the lifecycle's refusal on the form, with what was typed."""

    autocomplete_fields = ["project"]
    list_select_related = ["project"]

    def changeform_view(self, request: HttpRequest, *args: Any, **kwargs: Any) -> Any:
        try:
            return super().changeform_view(request, *args, **kwargs)
        except ValidationError as error:
            vars(request)["refusal"] = error
            return super().changeform_view(request, *args, **kwargs)

    def get_form(self, request: HttpRequest, *args: Any, **kwargs: Any) -> Any:
        form = super().get_form(request, *args, **kwargs)
        if refusal := vars(request).get("refusal"):
            form.clean = lambda bound: _show(refusal, bound)
        return form


def _show(refusal: ValidationError, form: forms.BaseForm) -> None:
    for field, causes in refusal.message_dict.items():
        if field in form.fields:
            form.add_error(field, ValidationError(causes))
        else:
            form.add_error(None, f"{field}: {' '.join(causes)}")


def _values(form: forms.ModelForm[Any], names: Any) -> dict[str, Any]:
    """What the form says of these fields. An emptied JSON box means the field's default."""
    values = {name: getattr(form.instance, name) for name in names}
    field = form.instance._meta.get_field
    return {
        name: field(name).get_default() if value is None else value
        for name, value in values.items()
    }


class VariantInline(StackedInline):  # type: ignore[misc]
    model = Variant
    fields = [
        ("key", "name", "weight"),
        "redirect",
        ("payload", "changes"),
        ("floor", "prior_rate", "prior_visitors"),
    ]

    def get_extra(self, request: HttpRequest, obj: Experiment | None = None) -> int:
        return 0 if obj else 2

    def has_delete_permission(self, request: HttpRequest, obj: Experiment | None = None) -> bool:
        return obj is None or obj.is_draft


class GoalsInline(TabularInline):  # type: ignore[misc]
    model = ExperimentGoal
    fields = readonly_fields = ["goal", "role", "limit"]
    can_delete = False
    max_num = 0
    verbose_name_plural = "goals"


class ExperimentForm(forms.ModelForm[Experiment]):
    primary_goal = forms.CharField(
        widget=UnfoldAdminTextInputWidget, help_text="A goal's key. An unknown goal is created."
    )

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        if self.instance.pk:
            self.initial["primary_goal"] = self.instance.goal.key


def _require_same_keys(experiment: Experiment, rows: list[Any]) -> None:
    """The lifecycle knows variants by key, so it would take a renamed one for a new one."""
    if not experiment.is_draft and any(r.instance.pk and "key" in r.changed_data for r in rows):
        raise ValidationError({"variants": "A variant's key cannot change after the start."})


def _step(change: Callable[..., object], label: str) -> Callable[..., None]:
    def action(_: object, request: UserRequest, experiments: QuerySet[Experiment]) -> None:
        for experiment in experiments:
            try:
                change(experiment, by=request.user.email)
            except (lifecycle.StateError, ValidationError) as error:
                causes = getattr(error, "messages", [str(error)])
                messages.error(request, f"{experiment}: {' '.join(causes)}")
            else:
                messages.success(request, f"{experiment}: done.")

    action.__name__ = change.__name__
    return admin.action(action, description=label, permissions=["change"])


@admin.register(Experiment)
class ExperimentAdmin(LifecycleAdmin):
    form = ExperimentForm
    list_display = ["name", "key", "project", "mode", "status", "started_at"]
    list_filter = ["status", "mode", "assigned_by"]
    search_fields = ["name", "key", "project__name"]
    inlines = [VariantInline, GoalsInline]
    fieldsets = [
        (None, {"fields": ["project", "status", ("key", "name"), ("mode", "assigned_by")]}),
        ("Who takes part", {"fields": ["url", "targeting", "traffic", "starts_at", "ends_at"]}),
        ("Measurement", {"fields": ["primary_goal", ("window_days", "min_effect")]}),
        ("Record", {"fields": ["hypothesis", "notes", "decision", "archived"]}),
    ]
    actions = [
        _step(lifecycle.start, "Start or resume"),
        _step(lifecycle.pause, "Pause"),
        _step(lifecycle.finish, "Finish"),
        _step(lifecycle.duplicate, "Duplicate"),
        _step(lifecycle.delete, "Delete drafts"),
    ]

    def get_readonly_fields(self, request: HttpRequest, obj: Experiment | None = None) -> list[str]:
        if obj is None:
            return ["status"]
        locked = set(lifecycle.editable_fields(Experiment())) - set(lifecycle.editable_fields(obj))
        return ["project", "status", *locked]

    def save_model(self, request: HttpRequest, obj: Experiment, form: Any, change: bool) -> None:
        """Left to `save_related`, which also has the variants."""

    def save_related(self, request: UserRequest, form: Any, formsets: Any, change: bool) -> None:
        experiment, rows = form.instance, formsets[0]
        kept = [row for row in rows if row.cleaned_data and row not in rows.deleted_forms]
        fields = _values(form, set(form.changed_data) - {"project", "primary_goal"})
        fields |= {"by": request.user.email, "goal": form.cleaned_data["primary_goal"]}
        if rows.has_changed() or not change:
            fields["variants"] = [_values(row, variants.FIELDS) for row in kept]
        if change:
            _require_same_keys(experiment, kept)
            lifecycle.update(experiment, **fields)
        else:
            experiment.pk = lifecycle.create(experiment.project, **fields).pk

    def construct_change_message(self, request: HttpRequest, form: Any, _: Any, add: bool) -> Any:
        return super().construct_change_message(request, form, None, add)


@admin.register(Goal)
class GoalAdmin(LifecycleAdmin):
    list_display = ["key", "name", "project", "kind", "server_only"]
    list_filter = ["kind", "server_only"]
    search_fields = ["key", "name", "project__name"]

    def get_readonly_fields(self, request: HttpRequest, obj: Goal | None = None) -> list[str]:
        return ["project", "key"] if obj else []

    def save_model(self, request: UserRequest, goal: Goal, form: Any, change: bool) -> None:
        fields = _values(form, ("key", *goals.FIELDS))
        stored = goal if change else None
        goal.pk = lifecycle.save_goal(goal.project, stored, by=request.user.email, **fields).pk
