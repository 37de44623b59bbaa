"""Nothing is stored: the browser keeps the file, and sends it again with each change of choices."""

from typing import Any

from django.http import HttpResponse
from django.shortcuts import render

from accounts.access import ProjectRequest, project_view
from accounts.models import Project, Role
from experiments.dashboard.files.forms import UploadForm
from experiments.integrations.files.columns import header_names
from experiments.integrations.files.errors import FileError
from experiments.integrations.files.table import open_table

MAX_MEGABYTES = 100


@project_view(Role.VIEWER)
def upload(request: ProjectRequest, project: Project) -> HttpResponse:
    form = UploadForm(request.POST, request.FILES) if request.method == "POST" else UploadForm()
    context: dict[str, Any] = {"form": form, "max_megabytes": MAX_MEGABYTES}
    if form.is_valid():
        try:
            context |= _analyse(form)
        except FileError as error:
            form.add_error(None, str(error))
    return render(request, "files/upload.html", context)


def _analyse(form: UploadForm) -> dict[str, Any]:
    from experiments.integrations.files.analysis import analyse

    options, file = form.options(), form.cleaned_data["file"].file
    names, limit = header_names(options.columns), MAX_MEGABYTES * 10**6
    with open_table(file, names, sheet=options.sheet, max_bytes=limit) as table:
        form.offer_columns(table.columns)
        analysis = analyse(table, options)
    experiments = {each.key: each for each in analysis.experiments}
    shown = experiments.get(form.cleaned_data["show"], analysis.experiments[0])
    form.offer("show", list(experiments), first=())
    form.offer("control", shown.variants)
    return {
        "report": analysis.report(shown),
        "notes": analysis.notes,
        "shown": shown.key,
        "experiments": len(experiments),
    }
