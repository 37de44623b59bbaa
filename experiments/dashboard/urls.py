from collections.abc import Callable
from functools import partial

from django.urls import URLPattern, URLResolver, include, path

from experiments import lifecycle
from experiments.dashboard.views import (
    actions,
    goals,
    holdout,
    install,
    launch,
    listing,
    notes,
    settings,
    variants,
)
from experiments.lifecycle.follow_up import follow_up

# What each button does, and what the next page says.
STEPS: dict[str, tuple[Callable[..., object], str]] = {
    "start": (lifecycle.start, "The experiment is running."),
    "pause": (lifecycle.pause, "Paused. Everyone sees the control until you resume."),
    "resume": (lifecycle.resume, "Running again. Visitors get their own variants back."),
    "archive": (partial(lifecycle.update, archived=True), "Moved to the archive."),
    "unarchive": (partial(lifecycle.update, archived=False), "Taken out of the archive."),
}
COPIES = {
    "duplicate": (lifecycle.duplicate, "This is the copy: a draft with the same settings."),
    "follow-up": (follow_up, "This is a draft bandit that starts from what was learned."),
}

# No key starts with an underscore, so "_new" hides nothing.
of_experiment = [
    path("launch/", launch.launch, name="experiment-launch"),
    path("variants/", variants.variants, name="experiment-variants"),
    path("variants/_new/", variants.variant, name="variant-new"),
    path("variants/<str:variant_key>/", variants.variant, name="variant"),
    path("variants/<str:variant_key>/remove/", variants.remove_variant, name="variant-remove"),
    path("variants/<str:variant_key>/restore/", variants.restore_variant, name="variant-restore"),
    path("goals/", settings.measures, name="experiment-goals"),
    path("audience/", settings.audience, name="experiment-audience"),
    path("audience/test/", settings.test_url, name="experiment-test-url"),
    path("edit/", settings.method, name="experiment-edit"),
    path("edit/sample-size/", settings.sample_size, name="experiment-sample-size"),
    path("code/", launch.code, name="experiment-code"),
    path("notes/", notes.notes, name="experiment-notes"),
    path("share/", notes.share, name="experiment-share"),
    path("unshare/", notes.unshare, name="experiment-unshare"),
    path("finish/", actions.finish, name="experiment-finish"),
    path("delete/", actions.delete, name="experiment-delete"),
    path("dismiss-errors/", launch.dismiss_errors, name="experiment-dismiss-errors"),
    *(path(f"{n}/", actions.step(*step), name=f"experiment-{n}") for n, step in STEPS.items()),
    *(path(f"{n}/", actions.copy(*copy), name=f"experiment-{n}") for n, copy in COPIES.items()),
]
of_project: list[URLPattern | URLResolver] = [
    path("experiments/", listing.experiments, name="experiments"),
    path("experiments/_new/", listing.new_experiment, name="experiment-new"),
    path("experiments/<str:key>/", include(of_experiment)),
    path("goals/", goals.goals, name="goals"),
    path("goals/_new/", goals.goal, name="goal-new"),
    path("goals/<str:goal_key>/", goals.goal, name="goal"),
    path("goals/<str:goal_key>/delete/", goals.delete_goal, name="goal-delete"),
    path("events/", goals.events, name="events"),
    path("holdout/", holdout.holdout, name="holdout"),
    path("install/", install.install, name="install"),
]
urlpatterns: list[URLPattern | URLResolver] = [
    path("", listing.home, name="home"),
    path("p/<int:project_id>/", include(of_project)),
    path("", include("experiments.dashboard.editor.views")),
    path("", include("experiments.dashboard.privacy.views")),
    path("", include("experiments.dashboard.ranking.urls")),
    path("", include("experiments.dashboard.report.urls")),
    path("", include("experiments.dashboard.files.urls")),
    path("", include("experiments.dashboard.tools.urls")),
    path("", include("experiments.dashboard.campaigns.urls")),
    path("", include("experiments.dashboard.webhooks.urls")),
]
