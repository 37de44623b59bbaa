from django.urls import include, path

from experiments.api.views import campaigns, mail, webhooks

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
urlpatterns = [
    path("campaigns", campaigns.Campaigns.as_view()),
    path("campaigns/<str:key>", campaigns.OneCampaign.as_view()),
    path("campaigns/<str:key>/", include(of_campaign)),
    path("mail-server", mail.MailServer.as_view()),
    path("suppressions", mail.Suppressions.as_view()),
    path("suppressions/<int:id>", mail.OneSuppression.as_view()),
    path("webhooks", webhooks.Webhooks.as_view()),
    path("webhooks/<int:id>", webhooks.OneWebhook.as_view()),
    path("webhooks/<int:id>/", include(of_webhook)),
]
