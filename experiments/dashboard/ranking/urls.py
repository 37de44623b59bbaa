from django.urls import include, path

from experiments.dashboard.ranking import views

of_project = [
    path("_ranking/", views.new_ranking, name="ranking-new"),
    path("<str:key>/items/", views.items, name="ranking-items"),
    path("<str:key>/items/remove/", views.remove_item, name="ranking-remove-item"),
]
urlpatterns = [path("p/<int:project_id>/experiments/", include(of_project))]
