from django.urls import URLPattern, URLResolver, include, path, re_path

from experiments.dashboard.campaigns import drafting, recipients, sending, settings

FORMAT = r"\.(?P<format>csv|xlsx)$"

of_campaign = [
    path("", sending.campaign_page, name="campaign"),
    path("edit/", drafting.edit, name="campaign-edit"),
    path("delete/", drafting.delete, name="campaign-delete"),
    path("preview/<int:position>/", drafting.preview, name="campaign-preview"),
    path("test/", sending.send_test, name="campaign-test"),
    path("send/", sending.send, name="campaign-send"),
    *(
        path(f"{name}/", sending.step, {"name": name}, name=f"campaign-{name}")
        for name in sending.DONE
    ),
    path("recipients/", recipients.recipients, name="campaign-recipients"),
    path("recipients/clear/", recipients.clear, name="campaign-clear"),
    re_path(rf"^recipients{FORMAT}", recipients.outcomes, name="campaign-outcomes"),
    re_path(rf"^waves/(?P<number>[0-9]{{1,2}}){FORMAT}", recipients.wave, name="campaign-wave"),
]
of_project: list[URLPattern | URLResolver] = [
    path("", drafting.campaigns, name="campaigns"),
    path("new/", drafting.new, name="campaign-new"),
    path("server/", settings.mail_server, name="mail-server"),
    path("suppressions/", settings.suppression_list, name="suppressions"),
    path("suppressions/<int:suppression_id>/lift/", settings.lift, name="suppression-lift"),
    path("campaigns/<str:key>/", include(of_campaign)),
]
urlpatterns = [path("p/<int:project_id>/email/", include(of_project))]
