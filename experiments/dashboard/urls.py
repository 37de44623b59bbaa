from django.urls import URLPattern, URLResolver, path

from experiments.dashboard import listing

urlpatterns: list[URLPattern | URLResolver] = [
    path("", listing.home, name="home"),
    path("p/<int:project_id>/experiments/", listing.experiments, name="experiments"),
]
