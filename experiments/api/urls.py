from django.urls import URLPattern, URLResolver, include, path, re_path

from experiments.api.views import (
    assign,
    base,
    experiments,
    goals,
    launch,
    privacy,
    rankings,
    reference,
    results,
    tools,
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
    path("assign", assign.Assign.as_view()),
    path("items", rankings.Items.as_view()),
    path("weights", weights.Weights.as_view()),
    path("allocations", weights.Allocations.as_view()),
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
    path("", include("experiments.api.email_urls")),
    path("visitors/export", privacy.ExportVisitor.as_view()),
    path("visitors/erase", privacy.EraseVisitor.as_view()),
    path("openapi.json", reference.Schema.as_view(), name="api-schema"),
    path("docs", reference.reference, name="api-reference"),
]
urlpatterns = [
    path("api/v1/", include(version_1)),
    re_path(r"^api/", base.Unknown.as_view()),
]
