from django.http import StreamingHttpResponse
from django.shortcuts import get_object_or_404
from django.views.decorators.http import require_safe

from accounts.access import ProjectRequest, project_view
from accounts.models import Project, Role
from experiments.integrations.files.exports import export


@project_view(Role.VIEWER)
@require_safe
def export_table(
    request: ProjectRequest, project: Project, key: str, table: str, format: str
) -> StreamingHttpResponse:
    return export(get_object_or_404(project.experiments, key=key), table, format)
