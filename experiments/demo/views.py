from django.conf import settings
from django.contrib import messages
from django.http import Http404, HttpResponse
from django.shortcuts import redirect
from django.urls import path, reverse
from django.utils.http import url_has_allowed_host_and_scheme
from django.views.decorators.http import require_POST

from accounts.access import ProjectRequest, project_view
from accounts.models import Project, Role
from experiments.delivery import config
from experiments.demo import traffic


@project_view(Role.EDITOR)
@require_POST
def send_visitors(request: ProjectRequest, project: Project) -> HttpResponse:
    if not project.is_demo:
        raise Http404
    # The address that this process listens on, which needs neither DNS nor a proxy.
    host, port = request.META["SERVER_NAME"], request.META["SERVER_PORT"]
    server = f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"
    if traffic.send(config.load(project.pk), server):
        messages.success(
            request, f"Sent {traffic.VISITORS:,} simulated visitors. The reports follow in seconds."
        )
    else:
        messages.warning(request, "Neither of the demo's experiments is running.")
    back = request.POST.get("next", "")
    safe = url_has_allowed_host_and_scheme(back, None) and back.startswith("/")
    return redirect(back if safe else reverse("experiments", args=[project.pk]))


@project_view(Role.VIEWER)
def shop(request: ProjectRequest, project: Project) -> HttpResponse:
    if not project.is_demo:
        raise Http404
    if settings.DEMO_SHOP_URL:
        return redirect(settings.DEMO_SHOP_URL)
    messages.warning(request, "The shop is open only while the server runs with --demo.")
    return redirect("experiments", project.pk)


urlpatterns = [
    path("p/<int:project_id>/demo/visitors/", send_visitors, name="demo-visitors"),
    path("p/<int:project_id>/demo/shop/", shop, name="demo-shop"),
]
