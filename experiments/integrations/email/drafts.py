"""Writing a campaign, and what it still lacks before it can be sent."""

from collections.abc import Mapping, Sequence
from typing import Any

from django.conf import settings
from django.core.exceptions import ValidationError
from django.utils.text import slugify

from accounts.models import Project
from experiments import lifecycle
from experiments.integrations import network
from experiments.integrations.email import addresses, content, links, merging, tracking
from experiments.integrations.email.composing import contents_of
from experiments.integrations.email.mailers import mailer_of
from experiments.integrations.files.header import plain_name
from experiments.lifecycle.rules import assign, check_fields, require
from experiments.lifecycle.transaction import changing_project
from experiments.models import Experiment, Variant
from experiments.models.campaign import MAX_BODY, Campaign, Message

MAX_VARIANTS = 20
FIELDS = ("channel", "format", "from_name", "from_address", "reply_to", "wave_count", "wave_hours")
PARTS = ("subject", "body")
Variants = Sequence[Mapping[str, Any]]


def create(project: Project, *, by: str, variants: Variants, **fields: Any) -> Campaign:
    """A draft. Each of `variants` has a "key", and a "subject" and "body" unless as the first's.

    `fields` are a campaign's, and the experiment's key, name, mode and goal.
    """
    with changing_project(project):
        tracking.define_goals(project, by)
        own = {name: fields.pop(name) for name in FIELDS if name in fields}
        name = fields.get("name") or fields.get("key", "")
        key = lifecycle.unused_key(project, slugify(name)[:58].strip("-_") or "campaign")
        defaults = {"key": key, "name": name, "mode": Experiment.Mode.THOMPSON}
        goal = fields.pop("goal", tracking.CLICK)
        experiment = lifecycle.create(
            project, by=by, **_goals(goal), variants=_keys(variants), **defaults | fields
        )
        return _save(Campaign(experiment=experiment), own, variants)


def update(
    campaign: Campaign, *, by: str, variants: Variants | None = None, **fields: Any
) -> Campaign:
    experiment = campaign.experiment
    with changing_project(experiment.project):
        campaign.lock()
        if not campaign.is_draft:
            raise lifecycle.StateError("A campaign cannot be edited once sending has begun.")
        own = {name: fields.pop(name) for name in FIELDS if name in fields}
        if fields.get("goal", experiment.goal.key) != experiment.goal.key:
            fields |= _goals(fields["goal"])
        keys = None if variants is None else _keys(variants)
        lifecycle.update(experiment, by=by, variants=keys, **fields)
        if variants is None:
            variants = list(messages_of(campaign))
        return _save(campaign, own, variants)


def duplicate(campaign: Campaign, *, by: str, **overrides: Any) -> Campaign:
    """A draft with the same settings and messages, and no recipients."""
    experiment = campaign.experiment
    fields = settings_of(campaign) | {"name": f"{experiment.name[:190]} (copy)"} | overrides
    return create(experiment.project, by=by, variants=messages_of(campaign), **fields)


def settings_of(campaign: Campaign) -> dict[str, Any]:
    experiment = campaign.experiment
    own = {name: getattr(campaign, name) for name in FIELDS}
    return {**own, "name": experiment.name, "mode": experiment.mode, "goal": experiment.goal.key}


def messages_of(campaign: Campaign) -> list[dict[str, str]]:
    rows = Message.objects.filter(variant__experiment=campaign.pk).select_related("variant")
    return [
        {"key": row.variant.key, "subject": row.subject, "body": row.body}
        for row in rows.order_by("variant__position")
    ]


def obstacles(campaign: Campaign) -> list[str]:
    """Why it cannot be sent yet."""
    experiment, said = campaign.experiment, contents_of(campaign)
    found = [] if campaign.recipients.exists() else ["Upload the recipients."]
    if experiment.project.is_demo:
        found.append("The demo project sends no email.")
    for variant in experiment.variants.all():
        if variant.position in said:
            found += _message_obstacles(campaign, variant, said[variant.position])
        elif variant.weight or variant.position == 0 or variant == experiment.rollout:
            found.append(f"Variant “{variant}” has no message. Write it, or retire the variant.")
    return list(dict.fromkeys(found + ([] if campaign.is_export else _smtp_obstacles(campaign))))


def cautions(campaign: Campaign) -> list[str]:
    """What works less well than it could."""
    found = []
    if not campaign.experiment.project.enrolling and campaign.unsent().exists():
        found.append(
            "Your plan enrols nobody new. Until it does, recipients get the first variant and are "
            "not counted."
        )
    if not settings.LIFTWISE_URL.startswith("https:"):
        found.append(
            f"Links lead through {settings.LIFTWISE_URL}. Mailbox providers offer one-click "
            "unsubscribing only over HTTPS: ask the operator to set LIFTWISE_URL."
        )
    lists = Message.objects.filter(variant__experiment=campaign.pk).values_list("links", flat=True)
    urls = [url for listed in lists for url in listed]
    if urls and not any(links.is_own_site(campaign.experiment.project, url) for url in urls):
        found.append(
            "No link leads to a site or domain listed in the project's settings. Clicks will "
            "count, but not what recipients go on to do on your site."
        )
    return found


def _message_obstacles(campaign: Campaign, variant: Variant, said: content.Content) -> list[str]:
    columns = set(map(plain_name, campaign.columns))
    found = [
        f"No column is called “{field.written.strip()}”. Add one, or give the field a default."
        for field in said.fields()
        if field.name not in columns and field.default is None
    ]
    if not (said.links or campaign.is_export) and campaign.experiment.goal.key == tracking.CLICK:
        found.append(f"Variant “{variant}” has no link, so nobody could click.")
    return found


def _smtp_obstacles(campaign: Campaign) -> list[str]:
    mailer = mailer_of(campaign.experiment.project_id)
    if not mailer.host:
        return ["Set up the project's mail server."]
    host = network.locate(settings.LIFTWISE_URL)[0]
    if network.is_plainly_private(host) and not network.is_allowed(mailer.hostname, mailer.port):
        return [
            f"Recipients could not open links to {settings.LIFTWISE_URL}, nor unsubscribe. "
            "Ask the operator to set LIFTWISE_URL to this server's public address."
        ]
    return []


def _goals(primary: str) -> dict[str, Any]:
    roles = {tracking.CLICK: "secondary", tracking.OPEN: "secondary"}
    roles[tracking.UNSUBSCRIBE] = "guardrail"
    others = [{"goal": key, "role": role} for key, role in roles.items() if key != primary]
    return {"goal": primary, "goals": others}


def _keys(variants: Variants) -> list[dict[str, str]]:
    require(len(variants) <= MAX_VARIANTS, "variants", f"Write at most {MAX_VARIANTS} variants.")
    require(len(variants) > 1, "variants", "Write at least two variants.")
    keys = [fields.get("key", "") for fields in variants]
    subjects = [fields.get("subject") or variants[0].get("subject", "") for fields in variants]
    names = (f"{key.upper()}: {subject}"[:200] for key, subject in zip(keys, subjects, strict=True))
    return [{"key": key, "name": name} for key, name in zip(keys, names, strict=True)]


def _save(campaign: Campaign, fields: Mapping[str, Any], variants: Variants) -> Campaign:
    assign(campaign, fields, FIELDS)
    check_fields(campaign)
    for name in ("from_address", "reply_to"):
        given = getattr(campaign, name)
        if given or (name == "from_address" and not campaign.is_export):
            require(addresses.parse(given), name, "Enter one email address.")
            setattr(campaign, name, addresses.parse(given))
    campaign.save()
    stored = {variant.key: variant for variant in Variant.objects.filter(experiment=campaign.pk)}
    for index, given in enumerate(variants):
        subject, body = (given.get(part) or variants[0].get(part, "") for part in PARTS)
        message = Message(variant=stored[given["key"]], subject=subject, body=body)
        _save_message(campaign, message, f"variants[{index}].")
    return campaign


def _save_message(campaign: Campaign, message: Message, where: str) -> None:
    body = f"{where}body"
    require(len(message.body) <= MAX_BODY, body, f"A body has at most {MAX_BODY:,} characters.")
    require(message.body.strip() or campaign.is_export, body, "Write the message.")
    check_fields(message, where)
    field = f"{where}subject"
    try:
        merging.parse(message.subject)
        field, is_html = body, campaign.format == Campaign.Format.HTML
        message.links = content.prepare(message.subject, message.body, is_html=is_html).links
    except merging.MergeError as error:
        raise ValidationError({field: str(error)}) from None
    message.save()
