from django.urls import URLPattern, URLResolver, include, path

from experiments.dashboard.webhooks import views

of_webhook = [
    path("", views.webhook_page, name="webhook"),
    path("test/", views.send_test, name="webhook-test"),
    path("rotate/", views.rotate, name="webhook-rotate"),
    path("delete/", views.delete, name="webhook-delete"),
    path("deliveries/<int:delivery_id>/resend/", views.resend, name="webhook-resend"),
]
of_project: list[URLPattern | URLResolver] = [
    path("alerts/", views.alert_choice, name="alerts"),
    path("webhooks/", views.webhooks, name="webhooks"),
    path("webhooks/<int:webhook_id>/", include(of_webhook)),
]
urlpatterns = [path("p/<int:project_id>/settings/", include(of_project))]
