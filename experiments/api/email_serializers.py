"""What the API reads and writes of campaigns and their settings."""

from dataclasses import asdict
from typing import Any

from rest_framework import serializers

from experiments.api.pagination import PageQuery
from experiments.api.serializers import key_field
from experiments.api.strict import Body, ModelBody, Time
from experiments.integrations.email import drafts, mailers
from experiments.integrations.email.progress import progress_of
from experiments.models.campaign import MAX_BODY, Campaign, Mailer, Recipient, Suppression


def _one_of(values: list[str]) -> serializers.CharField:
    return serializers.CharField(read_only=True, help_text=f"One of: {', '.join(values)}.")


class MessageSerializer(Body):
    key = key_field("The variant's key.")
    subject = serializers.CharField(max_length=300, required=False, help_text="Else the first's.")
    body = serializers.CharField(
        max_length=MAX_BODY, required=False, allow_blank=True, help_text="Else the first's."
    )


class CampaignSerializer(ModelBody):
    key = key_field("Also the key of its experiment, which has the report.")
    name = serializers.CharField(max_length=200, required=False)
    mode = serializers.CharField(required=False, help_text="`thompson`, the default, or `fixed`.")
    goal = key_field("The primary goal. The default is `email_click`.", required=False)
    format = serializers.CharField(required=False, help_text="`text`, the default, or `html`.")
    variants = MessageSerializer(many=True, max_length=drafts.MAX_VARIANTS)  # type: ignore[call-arg]
    status = _one_of(Campaign.Status.values)
    columns = serializers.ListField(child=serializers.CharField(), read_only=True)

    class Meta:
        model = Campaign
        fields = [
            *("key", "name", "status", "mode", "goal", *drafts.FIELDS, "variants"),
            *("columns", "problem", "next_wave_at"),
        ]

    def to_representation(self, campaign: Campaign) -> dict[str, Any]:
        own = {name: getattr(campaign, name, None) for name in self.Meta.fields}
        variants = {"key": campaign.experiment.key, "variants": drafts.messages_of(campaign)}
        return super().to_representation(own | drafts.settings_of(campaign) | variants)


class WaveSerializer(serializers.Serializer[Any]):
    number = serializers.IntegerField()
    size = serializers.IntegerField()
    opened_at = serializers.DateTimeField(allow_null=True, help_text="Null while still to come.")
    closed_at = serializers.DateTimeField(allow_null=True)
    variants = serializers.DictField(child=serializers.IntegerField())


class ProgressSerializer(serializers.Serializer[Any]):
    recipients = serializers.IntegerField()
    statuses = serializers.DictField(child=serializers.IntegerField())
    activity = serializers.DictField(child=serializers.IntegerField())
    waves = WaveSerializer(many=True)
    obstacles = serializers.ListField(child=serializers.CharField(), help_text="To sending.")
    cautions = serializers.ListField(child=serializers.CharField())

    def to_representation(self, campaign: Campaign) -> dict[str, Any]:
        advice = {"obstacles": drafts.obstacles(campaign), "cautions": drafts.cautions(campaign)}
        return super().to_representation(asdict(progress_of(campaign)) | advice)


class SendSerializer(Body):
    at = Time(required=False, help_text="When the first wave begins. Else now.")


class TestMessageSerializer(Body):
    to = serializers.CharField(max_length=500)


class UploadSerializer(serializers.Serializer[Any]):
    added = serializers.IntegerField()
    repeated = serializers.IntegerField()
    skipped = serializers.IntegerField()
    notes = serializers.ListField(child=serializers.CharField())


class AddressQuery(PageQuery):
    address = serializers.CharField(required=False, max_length=500)


class RecipientQuery(AddressQuery):
    status = serializers.ChoiceField(Recipient.Status.values, required=False)


class RecipientSerializer(serializers.ModelSerializer[Recipient]):
    status = _one_of(Recipient.Status.values)
    variant = serializers.SerializerMethodField()

    class Meta:
        model = Recipient
        fields = read_only_fields = [
            *("address", "visitor", "status", "detail", "wave", "variant", "sent_at"),
            *Recipient.FLAGS,
        ]

    def get_variant(self, recipient: Recipient) -> str | None:
        keys: dict[int | None, str] = self.context["keys"]
        return keys.get(recipient.variant)


class SuppressionSerializer(serializers.ModelSerializer[Suppression]):
    class Meta:
        model = Suppression
        fields = read_only_fields = ["id", "address", "reason", "created_at"]


class MailerSerializer(ModelBody):
    password = serializers.CharField(
        write_only=True, required=False, max_length=1_000, trim_whitespace=False
    )

    class Meta:
        model = Mailer
        fields = [*mailers.FIELDS, "password", "topic_confirmed"]
