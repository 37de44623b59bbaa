from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from experiments.api import email_serializers as forms
from experiments.api.bodies import read_file
from experiments.api.pagination import Pages
from experiments.api.views.campaigns import A_LIST
from experiments.api.views.private import PrivateView
from experiments.integrations.email import lists, mailers, suppressions, uploads


class MailServer(PrivateView):
    @extend_schema(responses=forms.MailerSerializer)
    def get(self, request: Request) -> Response:
        """Read the mail settings."""
        return Response(forms.MailerSerializer(mailers.mailer_of(self.project.pk)).data)

    @extend_schema(request=forms.MailerSerializer, responses=forms.MailerSerializer)
    def patch(self, request: Request) -> Response:
        """Edit the mail settings.

        A new host, port, security or username needs the password again.
        """
        fields = self.body(forms.MailerSerializer, mailers.mailer_of(self.project.pk))
        return Response(
            forms.MailerSerializer(mailers.save(self.project, by=self.by, **fields)).data
        )


class Suppressions(PrivateView):
    pagination_class = Pages

    @extend_schema(
        parameters=[forms.AddressQuery], responses=forms.SuppressionSerializer(many=True)
    )
    def get(self, request: Request) -> Response:
        """List suppressed addresses."""
        address = self.query(forms.AddressQuery).get("address", "")
        rows = lists.matching(self.project.suppressions.all(), self.project.pk, address)
        return self.page(rows, forms.SuppressionSerializer)

    @extend_schema(request=A_LIST, responses=forms.UploadSerializer)
    def post(self, request: Request) -> Response:
        """Suppress addresses.

        The body is an address on each line, or a CSV or Excel file with a column called email.
        """
        with read_file(request, uploads.MAX_BYTES) as file:
            upload = lists.add_suppressions(self.project, file, by=self.by)
        return Response(forms.UploadSerializer(upload).data)


class OneSuppression(PrivateView):
    @extend_schema(responses={204: None})
    def delete(self, request: Request, id: int) -> Response:
        """Allow mail to an address again.

        This is refused if its owner unsubscribed, complained or was erased.
        """
        suppressions.lift(self.numbered(self.project.suppressions.all(), id), by=self.by)
        return Response(status=204)
