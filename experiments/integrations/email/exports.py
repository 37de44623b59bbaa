"""A wave as a file, for another sender or for the record."""

from collections.abc import Iterator

from django.db.models import Exists, OuterRef
from django.http import StreamingHttpResponse

from experiments.integrations.email import composing, content, merging
from experiments.integrations.email.content import Content
from experiments.integrations.email.mailers import mailer_of
from experiments.integrations.files.download import Row, download
from experiments.integrations.files.header import plain_name
from experiments.integrations.files.pages import in_pages
from experiments.lifecycle import StateError
from experiments.models.campaign import Campaign, Recipient, Suppression, Wave

OUTCOME_COLUMNS = ("visitor", "wave", "status", "detail", "sent_at")
_ASSIGNED = ("id", "visitor", "address", "fields", "variant")


def export_wave(wave: Wave, format: str) -> StreamingHttpResponse:
    """The same assignments every time, less anyone who has been suppressed since."""
    campaign = wave.campaign
    if not campaign.is_export:
        raise StateError("Liftwise sends this campaign itself. Export its recipients instead.")
    if wave.closed_at is None:
        raise StateError("This wave is still being assigned. Try again in a moment.")
    contents = composing.contents_of(campaign)
    most = max(len(said.links) for said in contents.values())
    header = ["email", "visitor", "variant", "subject", "unsubscribe_url", "open_url"]
    header += [*(f"link_{index + 1}" for index in range(most)), *campaign.columns]
    name = f"{campaign.experiment.key}-wave-{wave.number}"
    return download(name, format, header, _assignments(wave, contents, most))


def export_outcomes(campaign: Campaign, format: str) -> StreamingHttpResponse:
    keys = _keys(campaign)
    columns = (*OUTCOME_COLUMNS, *Recipient.FLAGS)
    stored = campaign.recipients.values_list("id", "address", "variant", *columns)
    rows = (
        (address, keys.get(variant), *rest) for _, address, variant, *rest in in_pages(stored, "id")
    )
    name = f"{campaign.experiment.key}-recipients"
    return download(name, format, ["email", "variant", *columns], rows)


def _assignments(wave: Wave, contents: dict[int, Content], link_count: int) -> Iterator[Row]:
    campaign = wave.campaign
    mailer, keys = mailer_of(campaign.experiment.project_id), _keys(campaign)
    names = [merging.UNSUBSCRIBE, content.PIXEL, *map(content.link_slot, range(link_count))]
    names += map(plain_name, campaign.columns)
    barred = Suppression.objects.filter(project=mailer.pk, digest=OuterRef("digest"))
    rows = Recipient.objects.filter(~Exists(barred), campaign=campaign, wave=wave.number)
    for row in in_pages(rows.values_list(*_ASSIGNED), "id"):
        recipient = Recipient(**dict(zip(_ASSIGNED, row, strict=True)))
        position = recipient.variant or 0
        values = composing.tracked_values(mailer, recipient, contents[position])
        subject = composing.subject_of(contents[position], values)
        cells = [values.get(name, "") for name in names]
        yield recipient.address, recipient.visitor, keys[position], subject, *cells


def _keys(campaign: Campaign) -> dict[int, str]:
    return dict(campaign.experiment.variants.values_list("position", "key"))
