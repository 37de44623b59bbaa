"""The script that a site loads, the tag that loads it, and previews."""

import json
from html import escape
from urllib.parse import urlsplit

from django.conf import settings
from django.core import signing

from experiments.delivery import config as configs
from experiments.delivery.config import ProjectConfig
from experiments.delivery.manifest import Json, Manifest, public_experiments, targeting_of
from experiments.delivery.runtime import minified, read, runtime
from experiments.delivery.targeting import condition_of
from experiments.models import Experiment, Variant
from experiments.models.changes import Move

ASYNC_DEADLINE_MILLISECONDS = 1_000
PREVIEW_DAYS = 30


def build(config: ProjectConfig) -> str:
    manifest = Manifest(config, features={"tools"})
    for experiment in public_experiments(config):
        manifest.add(experiment)
    return _script(manifest)


def install_tag(public_key: str, *, asynchronous: bool = False) -> str:
    """HTML for a site's <head>, as plain text: a template shows it escaped."""
    stub = minified(read("stub")).rstrip(";")
    if asynchronous:
        stub += f";liftwise.deadline=performance.now()+{ASYNC_DEADLINE_MILLISECONDS}"
    source = escape(f"{settings.LIFTWISE_URL}/s/{public_key}.js")
    loading = " async" if asynchronous else ""
    return f'<script>{stub}</script>\n<script src="{source}"{loading}></script>'


def preview_url(experiment: Experiment, variant: Variant) -> str:
    """The experiment's page showing this variant, to someone who is never counted."""
    return _with_token(experiment.url, _signer().sign(str(variant.pk)))


def preview_script(token: str) -> str:
    """What `/preview/TOKEN.js` serves: the runtime again, with one variant held in place."""
    try:
        pk = _signer().unsign(token, max_age=PREVIEW_DAYS * 86_400)
        row = Variant.objects.select_related("experiment").get(pk=pk)
    except (signing.BadSignature, Variant.DoesNotExist):
        return minified(f"(()=>{{{read('preview-bar')}{read('preview-expired')}}})()")
    config = configs.load(row.experiment.project_id)
    experiment = config.experiments[row.experiment.key]
    variant = experiment.variants[row.position]
    pages = [rule for rule in targeting_of(experiment) if rule.attribute == "url"]

    manifest = Manifest(config, features={"preview"})
    for other in public_experiments(config):
        if other is not experiment:
            manifest.add_showing(other, other.rollout, targeting_of(other))
    manifest.add_showing(experiment, variant, pages)
    if variant.redirect:  # The token must reach the destination, which may be on another origin.
        manifest.experiments[-1]["variants"][-1]["redirect"] = _with_token(variant.redirect, token)
    selectors = [getattr(change, "selector", "") for change in variant.changes]
    selectors += [change.target for change in variant.changes if isinstance(change, Move)]
    preview = {
        "subject": f"{experiment.key}/{variant.key}",
        "title": f"Previewing “{row}” in “{row.experiment}”. This visit is not counted.",
        "selectors": list(dict.fromkeys(filter(None, selectors))),
        "pages": [condition_of(rule) for rule in pages],
    }
    return _script(manifest, preview=preview)


def _script(manifest: Manifest, **extra: Json) -> str:
    data = json.dumps(manifest.as_json() | extra, separators=(",", ":")).replace("<", "\\u003c")
    return f"({runtime(frozenset(manifest.features))})({data})"


def _signer() -> signing.TimestampSigner:
    return signing.TimestampSigner(salt="preview", sep=".")


def _with_token(url: str, token: str) -> str:
    parts = urlsplit(url)
    query = "&".join(filter(None, [parts.query, f"liftwise_preview={token}"]))
    return parts._replace(query=query).geturl()
