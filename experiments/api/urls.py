from django.urls import URLPattern, URLResolver, include, path, re_path

from experiments.api.views import (
    assign,
    base,
    campaigns,
    experiments,
    goals,
    launch,
    mail,
    privacy,
    rankings,
    reference,
    results,
    tools,
    webhooks,
    weights,
)

of_experiment = [
    path("start", experiments.Start.as_view()),
    path("pause", experiments.Pause.as_view()),
    path("resume", experiments.Resume.as_view()),
    path("finish", experiments.Finish.as_view()),
    path("duplicate", experiments.Duplicate.as_view()),
    path("follow-up", experiments.FollowUp.as_view()),
    path("report", results.Report.as_view()),
    path("refresh", results.Refresh.as_view()),
    path("export/<str:table>.<str:extension>", results.Export.as_view()),
    path("share", results.Share.as_view()),
    path("checklist", launch.Checklist.as_view()),
    path("match", launch.UrlTester.as_view()),
    path("assign", assign.Assign.as_view()),
    path("items", rankings.Items.as_view()),
    path("weights", weights.Weights.as_view()),
    path("allocations", weights.Allocations.as_view()),
]
of_campaign = [
    path("progress", campaigns.Progress.as_view()),
    path("recipients", campaigns.Recipients.as_view()),
    path("test", campaigns.CampaignTest.as_view()),
    path("send", campaigns.Send.as_view()),
    path("waves/<int:number>.<str:extension>", campaigns.WaveFile.as_view()),
    path("sending/<str:step>", campaigns.CampaignStep.as_view()),
]
of_webhook = [
    path("rotate", webhooks.RotateWebhook.as_view()),
    path("test", webhooks.WebhookTest.as_view()),
    path("deliveries", webhooks.Deliveries.as_view()),
    path("deliveries/<int:delivery>/resend", webhooks.Resend.as_view()),
]
version_1: list[URLPattern | URLResolver] = [
    path("experiments", experiments.Experiments.as_view()),
    path("experiments/<str:key>", experiments.OneExperiment.as_view()),
    path("experiments/<str:key>/", include(of_experiment)),
    path("holdout", experiments.Holdout.as_view()),
    path("goals", goals.Goals.as_view()),
    path("goals/<str:key>", goals.OneGoal.as_view()),
    path("goals/<str:key>/events", goals.GoalEvents.as_view()),
    path("calculator", tools.Calculator.as_view()),
    path("planner", tools.Planner.as_view()),
    path("campaigns", campaigns.Campaigns.as_view()),
    path("campaigns/<str:key>", campaigns.OneCampaign.as_view()),
    path("campaigns/<str:key>/", include(of_campaign)),
    path("mail-server", mail.MailServer.as_view()),
    path("suppressions", mail.Suppressions.as_view()),
    path("suppressions/<int:id>", mail.OneSuppression.as_view()),
    path("webhooks", webhooks.Webhooks.as_view()),
    path("webhooks/<int:id>", webhooks.OneWebhook.as_view()),
    path("webhooks/<int:id>/", include(of_webhook)),
    path("visitors/export", privacy.ExportVisitor.as_view()),
    path("visitors/erase", privacy.EraseVisitor.as_view()),
    path("openapi.json", reference.Schema.as_view(), name="api-schema"),
    path("docs", reference.reference, name="api-reference"),
]
urlpatterns = [
    path("api/v1/", include(version_1)),
    re_path(r"^api/", base.Unknown.as_view()),
]
