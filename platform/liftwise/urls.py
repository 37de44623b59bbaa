from django.contrib import admin
from django.urls import include, path

from experiments.delivery import preview

urlpatterns = [
    path("admin/", admin.site.urls),
    path("preview/<str:token>.js", preview.script),
    path("", include("accounts.urls")),
    path("", include("experiments.api.urls")),
    path("", include("experiments.integrations.urls")),
    path("", include("experiments.demo.views")),
    path("", include("experiments.dashboard.urls")),
]
