"""What the API reads and writes. The rules themselves are the lifecycle's."""

from datetime import datetime
from typing import Any

from rest_framework import serializers

from experiments.api.pagination import PageQuery
from experiments.api.shapes import json_field
from experiments.api.strict import Body, ModelBody
from experiments.lifecycle import editing, goals, variants
from experiments.lifecycle.rules import MAX_VARIANTS
from experiments.models import Allocation, Event, Experiment, ExperimentGoal, Goal, Variant
from experiments.models.changes import Change, Trigger
from experiments.models.fields import to_datetime, validate_key
from experiments.models.rules import Rule

Json = dict[str, Any] | list[Any] | str | float | bool


def key_field(help_text: str, **options: Any) -> serializers.CharField:
    return serializers.CharField(
        max_length=64, validators=[validate_key], help_text=help_text, **options
    )


class GoalSerializer(ModelBody):
    parts = json_field(dict[str, float], help_text="For a mix: each goal's key and weight.")
    trigger = json_field(Trigger, allow_null=True, help_text="Fires it in the browser.")

    class Meta:
        model = Goal
        fields = ["key", *goals.FIELDS]


class VariantSerializer(ModelBody):
    payload = json_field(Json, allow_null=True, help_text="Any JSON; `decide` returns it.")
    changes = json_field(list[Change], help_text="What the snippet changes on the page.")

    class Meta:
        model = Variant
        fields = variants.FIELDS


class OtherGoalListSerializer(serializers.ListSerializer[Any]):
    def to_representation(self, data: Any) -> list[Any]:
        others = [use for use in data.all() if use.role != ExperimentGoal.Role.PRIMARY]
        return super().to_representation(others)


class OtherGoalSerializer(ModelBody):
    goal = key_field("The goal's key. A guardrail, or a goal with a limit, must exist.")
    role = serializers.ChoiceField(["secondary", "guardrail"], required=False)

    class Meta:
        model = ExperimentGoal
        fields = ["goal", "role", "limit"]
        list_serializer_class = OtherGoalListSerializer

    def to_representation(self, use: ExperimentGoal) -> dict[str, Any]:
        return {**super().to_representation(use), "goal": use.goal.key}


class ExperimentSerializer(ModelBody):
    goal = key_field("The primary goal's key. An unknown goal is created.")
    goals = OtherGoalSerializer(
        many=True,
        required=False,
        max_length=goals.MAX_GOALS_PER_EXPERIMENT,  # type: ignore[call-arg]
        help_text="Secondary goals and guardrails.",
    )
    variants = VariantSerializer(
        many=True,
        required=False,
        max_length=MAX_VARIANTS,  # type: ignore[call-arg]
        help_text="The control first. After the start, those left out of an edit are kept.",
    )
    targeting = json_field(list[Rule], help_text="Rules that a visitor must all meet.")
    attributes = json_field(list[str], help_text="Attributes to segment the report by.")
    context_by = json_field(list[str], help_text="What a bandit's best variant may depend on.")
    rollout = serializers.CharField(source="rollout.key", read_only=True, allow_null=True)

    class Meta:
        model = Experiment
        fields = [
            *dict.fromkeys(("key", "name", "status", "goal", "goals", "variants", *editing.FIELDS)),
            *("is_holdout", "rollout", "created_at", "started_at", "finished_at"),
        ]

    def to_representation(self, experiment: Experiment) -> dict[str, Any]:
        return {**super().to_representation(experiment), "goal": experiment.goal.key}


class ExperimentQuery(PageQuery):
    status = serializers.ChoiceField(Experiment.Status.values, required=False)
    mode = serializers.ChoiceField(Experiment.Mode.values, required=False)
    is_holdout = serializers.BooleanField(required=False)
    archived = serializers.BooleanField(default=False)
    search = serializers.CharField(
        required=False, max_length=200, help_text="Text in the key, name, hypothesis or notes."
    )


class FinishSerializer(Body):
    rollout = key_field("The variant for everyone. Else the control.", required=False)
    override = serializers.BooleanField(
        default=False, help_text="Roll out a variant although it harms a guardrail."
    )


class CopySerializer(Body):
    key = key_field("The new draft's key. Else one is chosen.", required=False)
    name = serializers.CharField(max_length=200, required=False)


class HoldoutSerializer(Body):
    share = serializers.FloatField(
        min_value=0, max_value=0.5, help_text="The share of visitors kept out of every experiment."
    )
    goal = key_field("The goal on which the two sides are compared.")


class AllocationSerializer(serializers.ModelSerializer[Allocation]):
    weights = serializers.SerializerMethodField(help_text="By variant key, summing to 1.")

    class Meta:
        model = Allocation
        fields = read_only_fields = ["id", "context", "weights", "reason", "created_at"]

    def get_weights(self, allocation: Allocation) -> dict[str, float]:
        return dict(zip(self.context["keys"], allocation.weights, strict=False))


class StoredEventSerializer(serializers.ModelSerializer[Event]):
    id = serializers.CharField(source="key", allow_null=True)
    time = serializers.SerializerMethodField()

    class Meta:
        model = Event
        fields = read_only_fields = ["visitor", "goal", "id", "value", "time", "refunds", "item"]

    def get_time(self, event: Event) -> datetime:
        return to_datetime(event.time)
