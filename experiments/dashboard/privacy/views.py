from django import forms
from django.contrib import messages
from django.http import HttpResponseBase, JsonResponse
from django.shortcuts import redirect, render
from django.urls import path
from django.views.decorators.http import require_POST

from accounts.access import ProjectRequest, project_view
from accounts.models import Project, Role
from experiments.dashboard.refusals import refusals_on
from experiments.models import Retention
from experiments.models.fields import MAX_ID_LENGTH
from experiments.models.retention import MIN_DAYS
from experiments.privacy import projects, retention, visitors


class PersonForm(forms.Form):
    visitor = forms.CharField(label="Visitor or user id", max_length=MAX_ID_LENGTH, required=False)
    address = forms.CharField(
        label="Or a recipient's email address", max_length=254, required=False
    )


class RetentionForm(forms.Form):
    days = forms.IntegerField(
        label="Days to keep",
        min_value=MIN_DAYS,
        required=False,
        help_text="Leave it empty to keep them for good. Older rows go within minutes.",
    )


class DeletionForm(forms.Form):
    name = forms.CharField(label="Type the project's name to confirm")


@project_view(Role.ADMIN)
def privacy(request: ProjectRequest, project: Project) -> HttpResponseBase:
    return _page(request)


@project_view(Role.ADMIN)
@require_POST
def export_visitor(request: ProjectRequest, project: Project) -> HttpResponseBase:
    form = PersonForm(request.POST)
    with refusals_on(form):
        if form.is_valid():
            return JsonResponse(
                visitors.export(project, by=request.user.email, **form.cleaned_data),
                json_dumps_params={"indent": 2},
                headers={"Content-Disposition": 'attachment; filename="visitor.json"'},
            )
    return _page(request, person=form)


@project_view(Role.ADMIN)
@require_POST
def erase_visitor(request: ProjectRequest, project: Project) -> HttpResponseBase:
    form = PersonForm(request.POST)
    with refusals_on(form):
        if form.is_valid():
            if erased := visitors.erase(project, by=request.user.email, **form.cleaned_data):
                messages.success(request, f"The visitor is erased. Rows removed: {erased:,}.")
            else:
                messages.warning(request, "Nothing was stored about that visitor.")
            return redirect("privacy", project.pk)
    return _page(request, person=form)


@project_view(Role.ADMIN)
@require_POST
def set_retention(request: ProjectRequest, project: Project) -> HttpResponseBase:
    form = RetentionForm(request.POST)
    with refusals_on(form):
        if form.is_valid():
            retention.set_retention(project, form.cleaned_data["days"], by=request.user.email)
            messages.success(request, "The retention time is saved.")
            return redirect("privacy", project.pk)
    return _page(request, retention=form)


@project_view(Role.ADMIN)
@require_POST
def export_project(request: ProjectRequest, project: Project) -> HttpResponseBase:
    return projects.export(project, by=request.user.email)


@project_view(Role.OWNER)
@require_POST
def delete_project(request: ProjectRequest, project: Project) -> HttpResponseBase:
    form = DeletionForm(request.POST)
    if form.is_valid() and form.cleaned_data["name"] != project.name:
        form.add_error("name", f"This project is called “{project}”.")
    if form.errors:
        return _page(request, deletion=form)
    projects.delete(project, by=request.user.email)
    messages.success(request, f"The project {project} is deleted.")
    return redirect("home")


def _page(request: ProjectRequest, **posted: forms.Form) -> HttpResponseBase:
    kept = Retention.objects.filter(project=request.project).values_list("days", flat=True).first()
    blank = {
        "person": PersonForm(),
        "retention": RetentionForm(initial={"days": kept}),
        "deletion": DeletionForm(),
    }
    return render(request, "privacy/settings.html", blank | posted)


_BASE = "p/<int:project_id>/settings/privacy/"
urlpatterns = [
    path(_BASE, privacy, name="privacy"),
    path(f"{_BASE}export-visitor/", export_visitor, name="privacy-export-visitor"),
    path(f"{_BASE}erase-visitor/", erase_visitor, name="privacy-erase-visitor"),
    path(f"{_BASE}retention/", set_retention, name="privacy-retention"),
    path(f"{_BASE}export/", export_project, name="privacy-export"),
    path(f"{_BASE}delete/", delete_project, name="privacy-delete"),
]
