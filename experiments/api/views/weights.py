from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from experiments.api.pagination import PageQuery, Pages
from experiments.api.serializers import AllocationSerializer
from experiments.api.views.base import ExperimentView
from experiments.models import Experiment


class WeightsSerializer(serializers.Serializer[object]):
    status = serializers.ChoiceField(Experiment.Status.choices)
    default = serializers.CharField(
        allow_null=True, help_text="The variant for everyone while the status is not `running`."
    )
    traffic = serializers.FloatField(help_text="The share of visitors who should take part.")
    allocations = AllocationSerializer(
        many=True, help_text="One for each context. The empty context serves all the others."
    )


def _keys(experiment: Experiment) -> list[str]:
    return list(experiment.variants.values_list("key", flat=True))


class Weights(ExperimentView):
    @extend_schema(responses=WeightsSerializer)
    def get(self, request: Request, key: str) -> Response:
        """Read the weights in force.

        A sender that assigns by itself reports each exposure with the `id` of the allocation
        that it used.
        """
        experiment = self.experiment
        # Allocations first: a variant added in between is then among the keys.
        allocations = list(experiment.allocations.current())
        keys = _keys(experiment)
        weights = {
            "status": experiment.status,
            "default": experiment.rollout.key if experiment.rollout else next(iter(keys), None),
            "traffic": experiment.traffic,
            "allocations": allocations,
        }
        return Response(WeightsSerializer(weights, context={"keys": keys}).data)


class Allocations(ExperimentView):
    pagination_class = Pages

    @extend_schema(parameters=[PageQuery], responses=AllocationSerializer(many=True))
    def get(self, request: Request, key: str) -> Response:
        """List every change of the weights, with its reason."""
        self.query(PageQuery)
        history = self.experiment.allocations.all()
        return self.page(history, AllocationSerializer, keys=_keys(self.experiment))
