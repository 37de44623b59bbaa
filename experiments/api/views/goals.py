from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from experiments import lifecycle
from experiments.api.pagination import PageQuery, Pages
from experiments.api.serializers import GoalSerializer, StoredEventSerializer
from experiments.api.views.base import ProjectView
from experiments.models import Event


class Goals(ProjectView):
    pagination_class = Pages

    @extend_schema(parameters=[PageQuery], responses=GoalSerializer(many=True))
    def get(self, request: Request) -> Response:
        """List goals."""
        self.query(PageQuery)
        return self.page(self.project.goals.all(), GoalSerializer)

    @extend_schema(request=GoalSerializer, responses={201: GoalSerializer})
    def post(self, request: Request) -> Response:
        """Create a goal."""
        goal = lifecycle.save_goal(self.project, by=self.by, **self.body(GoalSerializer))
        return Response(GoalSerializer(goal).data, 201)


class OneGoal(ProjectView):
    @extend_schema(responses=GoalSerializer)
    def get(self, request: Request, key: str) -> Response:
        """Read a goal."""
        return Response(GoalSerializer(self.find(self.project.goals.all(), key)).data)

    @extend_schema(request=GoalSerializer, responses=GoalSerializer)
    def patch(self, request: Request, key: str) -> Response:
        """Edit a goal.

        If its meaning changes, the experiments that use it are counted again.
        """
        goal = self.find(self.project.goals.all(), key)
        fields = self.body(GoalSerializer, goal)
        goal = lifecycle.save_goal(self.project, goal, by=self.by, **fields)
        return Response(GoalSerializer(goal).data)

    @extend_schema(responses={204: None})
    def delete(self, request: Request, key: str) -> Response:
        """Delete a goal that nothing uses.

        Its events are kept.
        """
        lifecycle.delete_goal(self.find(self.project.goals.all(), key), by=self.by)
        return Response(status=204)


class GoalEvents(ProjectView):
    pagination_class = Pages

    @extend_schema(parameters=[PageQuery], responses=StoredEventSerializer(many=True))
    def get(self, request: Request, key: str) -> Response:
        """List a goal's events, the last to arrive first."""
        self.query(PageQuery)
        goal = self.find(self.project.goals.all(), key)
        events = Event.objects.filter(project=self.project, goal=goal.key)
        return self.page(events, StoredEventSerializer)
