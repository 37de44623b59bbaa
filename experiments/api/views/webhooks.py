from functools import cached_property

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from experiments.api.pagination import PageQuery, Pages
from experiments.api.strict import Body, ModelBody
from experiments.api.views.private import PrivateView
from experiments.integrations.webhooks import endpoints
from experiments.models.webhook import Delivery, Webhook, all_events


class WebhookSerializer(ModelBody):
    events = serializers.ListField(
        child=serializers.ChoiceField(all_events()),
        required=False,
        min_length=1,
        max_length=len(all_events()),
        help_text="All of them, unless given.",
    )
    secret = serializers.SerializerMethodField(help_text="Verifies the signature.")

    class Meta:
        model = Webhook
        fields = ["id", *endpoints.FIELDS, "problem", "secret", "created_at"]

    def get_secret(self, webhook: Webhook) -> str | None:
        return endpoints.secret_of(webhook)


class DeliverySerializer(serializers.ModelSerializer[Delivery]):
    status = serializers.CharField(read_only=True, help_text="pending, delivered or failed.")

    class Meta:
        model = Delivery
        fields = read_only_fields = [
            *("id", "key", "event", "body", "status", "attempts", "result"),
            *("created_at", "attempted_at", "due_at"),
        ]


class WebhookView(PrivateView):
    @cached_property
    def webhook(self) -> Webhook:
        return self.numbered(self.project.webhooks.all(), self.kwargs["id"])


class Webhooks(PrivateView):
    pagination_class = Pages

    @extend_schema(parameters=[PageQuery], responses=WebhookSerializer(many=True))
    def get(self, request: Request) -> Response:
        """List webhooks."""
        self.query(PageQuery)
        return self.page(self.project.webhooks.all(), WebhookSerializer)

    @extend_schema(request=WebhookSerializer, responses={201: WebhookSerializer})
    def post(self, request: Request) -> Response:
        """Add a webhook."""
        webhook = endpoints.save(self.project, by=self.by, **self.body(WebhookSerializer))
        return Response(WebhookSerializer(webhook).data, 201)


class OneWebhook(WebhookView):
    @extend_schema(responses=WebhookSerializer)
    def get(self, request: Request, id: int) -> Response:
        """Read a webhook."""
        return Response(WebhookSerializer(self.webhook).data)

    @extend_schema(request=WebhookSerializer, responses=WebhookSerializer)
    def patch(self, request: Request, id: int) -> Response:
        """Edit a webhook."""
        fields = self.body(WebhookSerializer, self.webhook)
        webhook = endpoints.save(self.project, self.webhook, by=self.by, **fields)
        return Response(WebhookSerializer(webhook).data)

    @extend_schema(responses={204: None})
    def delete(self, request: Request, id: int) -> Response:
        """Delete a webhook."""
        endpoints.delete(self.webhook, by=self.by)
        return Response(status=204)


class RotateWebhook(WebhookView):
    @extend_schema(request=None, responses=WebhookSerializer)
    def post(self, request: Request, id: int) -> Response:
        """Rotate a webhook's secret.

        The old secret also signs for a day.
        """
        self.body(Body)
        endpoints.rotate_secret(self.webhook, by=self.by)
        return Response(WebhookSerializer(self.webhook).data)


class WebhookTest(WebhookView):
    @extend_schema(request=None, responses={202: DeliverySerializer})
    def post(self, request: Request, id: int) -> Response:
        """Queue a test delivery."""
        self.body(Body)
        return Response(DeliverySerializer(endpoints.send_test(self.webhook)).data, 202)


class Deliveries(WebhookView):
    pagination_class = Pages

    @extend_schema(parameters=[PageQuery], responses=DeliverySerializer(many=True))
    def get(self, request: Request, id: int) -> Response:
        """List a webhook's deliveries."""
        self.query(PageQuery)
        return self.page(self.webhook.deliveries.all(), DeliverySerializer)


class Resend(WebhookView):
    @extend_schema(request=None, responses={202: DeliverySerializer})
    def post(self, request: Request, id: int, delivery: int) -> Response:
        """Queue a delivery again."""
        self.body(Body)
        row = self.numbered(self.webhook.deliveries.all(), delivery)
        endpoints.resend(row)
        return Response(DeliverySerializer(row).data, 202)
