from django.db.models import Q
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from experiments import lifecycle
from experiments.api.pagination import Pages
from experiments.api.serializers import (
    CopySerializer,
    ExperimentQuery,
    ExperimentSerializer,
    FinishSerializer,
    HoldoutSerializer,
)
from experiments.api.strict import Body
from experiments.api.views.base import ExperimentView, ProjectView
from experiments.integrations.email import drafts
from experiments.lifecycle.follow_up import follow_up
from experiments.lifecycle.rules import require
from experiments.models import Experiment

SEARCHED = ("key", "name", "hypothesis", "notes", "decision")


def shown(experiment: Experiment, status: int = 200) -> Response:
    experiment.refresh_from_db()
    return Response(ExperimentSerializer(experiment).data, status)


class Experiments(ProjectView):
    pagination_class = Pages

    @extend_schema(parameters=[ExperimentQuery], responses=ExperimentSerializer(many=True))
    def get(self, request: Request) -> Response:
        """List experiments."""
        query = self.query(ExperimentQuery)
        exact = {f: query[f] for f in ("status", "mode", "is_holdout", "archived") if f in query}
        found = self.project.experiments.filter(**exact).select_related("rollout")
        if text := query.get("search"):
            matches = [(f"{field}__icontains", text) for field in SEARCHED]
            found = found.filter(Q(*matches, _connector=Q.OR))
        return self.page(found.prefetch_related("variants", "goals__goal"), ExperimentSerializer)

    @extend_schema(request=ExperimentSerializer, responses={201: ExperimentSerializer})
    def post(self, request: Request) -> Response:
        """Create an experiment.

        It is a draft until it is started. Weights are relative and default to equal. A ranking
        takes the keys and names in `variants` as its first items.
        """
        fields = {"variants": [], **self.body(ExperimentSerializer)}
        if fields.get("mode") == Experiment.Mode.RANKING:
            rows = fields.pop("variants")
            plain = all(row.keys() <= {"key", "name"} for row in rows)
            require(plain, "variants", "A ranking's item has only a key and a name.")
            items = {row["key"]: row.get("name") for row in rows}
            made = lifecycle.create_ranking(self.project, by=self.by, items=items, **fields)
            return shown(made, 201)
        return shown(lifecycle.create(self.project, by=self.by, **fields), 201)


class OneExperiment(ExperimentView):
    @extend_schema(responses=ExperimentSerializer)
    def get(self, request: Request, key: str) -> Response:
        """Read an experiment."""
        return Response(ExperimentSerializer(self.experiment).data)

    @extend_schema(request=ExperimentSerializer, responses=ExperimentSerializer)
    def patch(self, request: Request, key: str) -> Response:
        """Edit an experiment.

        After the start, what decides who is counted and what a variant shows are locked. Add a
        variant by listing a new key, and retire one with a weight of 0.
        """
        fields = self.body(ExperimentSerializer, self.experiment)
        return shown(lifecycle.update(self.experiment, by=self.by, **fields))

    @extend_schema(responses={204: None})
    def delete(self, request: Request, key: str) -> Response:
        """Delete a draft."""
        lifecycle.delete(self.experiment, by=self.by)
        return Response(status=204)


@extend_schema(request=None, responses=ExperimentSerializer)
class Start(ExperimentView):
    def post(self, request: Request, key: str) -> Response:
        """Start a draft, or resume a paused experiment."""
        self.body(Body)
        lifecycle.start(self.experiment, by=self.by)
        return shown(self.experiment)


@extend_schema(request=None, responses=ExperimentSerializer)
class Pause(ExperimentView):
    def post(self, request: Request, key: str) -> Response:
        """Pause an experiment.

        Everyone sees the control until it resumes.
        """
        self.body(Body)
        lifecycle.pause(self.experiment, by=self.by)
        return shown(self.experiment)


@extend_schema(request=None, responses=ExperimentSerializer)
class Resume(ExperimentView):
    def post(self, request: Request, key: str) -> Response:
        """Resume a paused experiment."""
        self.body(Body)
        lifecycle.resume(self.experiment, by=self.by)
        return shown(self.experiment)


@extend_schema(request=FinishSerializer, responses=ExperimentSerializer)
class Finish(ExperimentView):
    def post(self, request: Request, key: str) -> Response:
        """Finish an experiment, and roll a variant out.

        On a finished experiment, `rollout` replaces the earlier choice.
        """
        lifecycle.finish(self.experiment, by=self.by, **self.body(FinishSerializer))
        return shown(self.experiment)


@extend_schema(request=CopySerializer, responses={201: ExperimentSerializer})
class Duplicate(ExperimentView):
    def post(self, request: Request, key: str) -> Response:
        """Make a draft with the same settings.

        The copy of a campaign has its messages, and no recipients.
        """
        given = self.body(CopySerializer)
        if campaign := getattr(self.experiment, "campaign", None):
            return shown(drafts.duplicate(campaign, by=self.by, **given).experiment, 201)
        return shown(lifecycle.duplicate(self.experiment, by=self.by, **given), 201)


@extend_schema(request=None, responses={201: ExperimentSerializer})
class FollowUp(ExperimentView):
    def post(self, request: Request, key: str) -> Response:
        """Make a draft bandit over the good variants of a finished A/B test."""
        self.body(Body)
        return shown(follow_up(self.experiment, by=self.by), 201)


@extend_schema(request=HoldoutSerializer, responses={201: ExperimentSerializer})
class Holdout(ProjectView):
    def post(self, request: Request) -> Response:
        """Start the project's holdout.

        It is an experiment with a report of its own. Finish it to end it.
        """
        holdout = lifecycle.start_holdout(self.project, by=self.by, **self.body(HoldoutSerializer))
        return shown(holdout, 201)
