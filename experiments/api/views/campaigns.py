from collections.abc import Callable
from functools import cached_property
from typing import Any

from django.db.models import F
from django.http import HttpResponseBase
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework.exceptions import NotFound
from rest_framework.request import Request
from rest_framework.response import Response

from experiments import lifecycle
from experiments.api import email_serializers as forms
from experiments.api.bodies import read_file
from experiments.api.pagination import PageQuery, Pages
from experiments.api.strict import Body
from experiments.api.views.base import ExperimentView, ProjectView
from experiments.api.views.private import PrivateView
from experiments.integrations.email import drafts, exports, lists, sending, states, uploads
from experiments.integrations.files.download import FORMATS
from experiments.models.campaign import Campaign

A_LIST: dict[str, Any] = {"application/octet-stream": OpenApiTypes.BINARY}


class CampaignView(ExperimentView):
    @cached_property
    def campaign(self) -> Campaign:
        if not hasattr(self.experiment, "campaign"):
            raise NotFound({"key": f"The experiment “{self.experiment.key}” is not a campaign."})
        return self.experiment.campaign

    def shown(self) -> Response:
        return Response(forms.CampaignSerializer(self.campaign).data)

    def step(self, take: Callable[..., None], form: type[Body] = Body) -> Response:
        take(self.campaign, by=self.by, **self.body(form))
        return self.shown()


class Campaigns(ProjectView):
    pagination_class = Pages

    @extend_schema(parameters=[PageQuery], responses=forms.CampaignSerializer(many=True))
    def get(self, request: Request) -> Response:
        """List campaigns."""
        self.query(PageQuery)
        rows = Campaign.objects.filter(experiment__project=self.project).annotate(id=F("pk"))
        return self.page(rows.select_related("experiment"), forms.CampaignSerializer)

    @extend_schema(request=forms.CampaignSerializer, responses={201: forms.CampaignSerializer})
    def post(self, request: Request) -> Response:
        """Create a draft campaign."""
        campaign = drafts.create(self.project, by=self.by, **self.body(forms.CampaignSerializer))
        return Response(forms.CampaignSerializer(campaign).data, 201)


class OneCampaign(CampaignView):
    @extend_schema(responses=forms.CampaignSerializer)
    def get(self, request: Request, key: str) -> Response:
        """Read a campaign."""
        return self.shown()

    @extend_schema(request=forms.CampaignSerializer, responses=forms.CampaignSerializer)
    def patch(self, request: Request, key: str) -> Response:
        """Edit a draft campaign."""
        drafts.update(
            self.campaign, by=self.by, **self.body(forms.CampaignSerializer, self.campaign)
        )
        return self.shown()

    @extend_schema(responses={204: None})
    def delete(self, request: Request, key: str) -> Response:
        """Delete a draft campaign."""
        lifecycle.delete(self.campaign.experiment, by=self.by)
        return Response(status=204)


class Progress(CampaignView):
    @extend_schema(responses=forms.ProgressSerializer)
    def get(self, request: Request, key: str) -> Response:
        """Read how far a campaign has got."""
        return Response(forms.ProgressSerializer(self.campaign).data)


class Recipients(CampaignView, PrivateView):
    pagination_class = Pages

    @extend_schema(
        parameters=[forms.RecipientQuery], responses=forms.RecipientSerializer(many=True)
    )
    def get(self, request: Request, key: str) -> Response:
        """List a campaign's recipients."""
        query = self.query(forms.RecipientQuery)
        wanted = query.get("address", ""), query.get("status", "")
        rows = lists.matching(self.campaign.recipients.all(), self.project.pk, *wanted)
        keys = dict(self.experiment.variants.values_list("position", "key"))
        return self.page(rows, forms.RecipientSerializer, keys=keys)

    @extend_schema(request=A_LIST, responses=forms.UploadSerializer)
    def post(self, request: Request, key: str) -> Response:
        """Add recipients to a draft.

        The body is a CSV or Excel file with a column called email.
        """
        with read_file(request, uploads.MAX_BYTES) as file:
            upload = lists.add_recipients(self.campaign, file, by=self.by)
        return Response(forms.UploadSerializer(upload).data)

    @extend_schema(responses={204: None})
    def delete(self, request: Request, key: str) -> Response:
        """Remove all recipients of a draft."""
        lists.clear_recipients(self.campaign, by=self.by)
        return Response(status=204)


class CampaignTest(CampaignView):
    @extend_schema(request=forms.TestMessageSerializer, responses=forms.CampaignSerializer)
    def post(self, request: Request, key: str) -> Response:
        """Mail every variant to one address."""
        return self.step(sending.send_test, forms.TestMessageSerializer)


class Send(CampaignView):
    @extend_schema(request=forms.SendSerializer, responses=forms.CampaignSerializer)
    def post(self, request: Request, key: str) -> Response:
        """Start a campaign and its first wave."""
        return self.step(states.send, forms.SendSerializer)


class CampaignStep(CampaignView):
    @extend_schema(
        parameters=[OpenApiParameter("step", location="path", enum=list(states.STEPS))],
        request=None,
        responses=forms.CampaignSerializer,
    )
    def post(self, request: Request, key: str, step: str) -> Response:
        """Pause, resume or stop the sending.

        `next` begins the next wave at once. `retry` tries the refused recipients again.
        """
        if step not in states.STEPS:
            raise NotFound({"step": f"The steps are {', '.join(states.STEPS)}."})
        return self.step(states.STEPS[step])


class WaveFile(CampaignView, PrivateView):
    @extend_schema(
        parameters=[OpenApiParameter("extension", location="path", enum=list(FORMATS))],
        responses={(200, media): OpenApiTypes.BINARY for media in FORMATS.values()},
    )
    def get(self, request: Request, key: str, number: int, extension: str) -> HttpResponseBase:
        """Download a wave's assignments, for another sender."""
        if extension not in FORMATS:
            raise NotFound({"extension": f"The formats are {' and '.join(FORMATS)}."})
        wave = self.numbered(self.campaign.waves.all(), number, "number")
        return exports.export_wave(wave, extension)
