from django.contrib import admin
from django.urls import include, path

urlpatterns = [
    path("admin/", admin.site.urls),
    path("", include("accounts.urls")),
    path("", include("experiments.api.urls")),
    path("", include("experiments.integrations.urls")),
    path("", include("experiments.dashboard.urls")),
]
