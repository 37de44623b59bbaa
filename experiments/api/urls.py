from django.urls import include, path, re_path

from experiments.api.views import base, experiments, goals, weights

of_experiment = [
    path("start", experiments.Start.as_view()),
    path("pause", experiments.Pause.as_view()),
    path("resume", experiments.Resume.as_view()),
    path("finish", experiments.Finish.as_view()),
    path("duplicate", experiments.Duplicate.as_view()),
    path("weights", weights.Weights.as_view()),
    path("allocations", weights.Allocations.as_view()),
]
version_1 = [
    path("experiments", experiments.Experiments.as_view()),
    path("experiments/<key>", experiments.OneExperiment.as_view()),
    path("experiments/<key>/", include(of_experiment)),
    path("holdout", experiments.Holdout.as_view()),
    path("goals", goals.Goals.as_view()),
    path("goals/<key>", goals.OneGoal.as_view()),
]
urlpatterns = [
    path("api/v1/", include(version_1)),
    re_path(r"^api/", base.Unknown.as_view()),
]
