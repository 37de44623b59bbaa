"""Joins the files of `static/snippet/` into the code that a project needs, and minifies it."""

import sys
from functools import lru_cache

from django.conf import settings

CORE = (
    "base",
    "hash",
    "storage",
    "consent",
    "outbox",
    "visitor",
    "attributes",
    "targeting",
    "assignment",
    "page",
)
_CHANGES = ("changes/apply", "show")
# The files that each feature needs: a type of change or trigger, or a setting.
PARTS: dict[str, tuple[str, ...]] = {
    "source": ("source",),
    "context": ("context",),
    "group": ("group",),
    "holdout": ("holdout",),
    "domains": ("domains",),
    "redirect": ("changes/style", "redirect"),
    "css": (*_CHANGES, "changes/style", "changes/css"),
    "style": (*_CHANGES, "changes/style", "changes/css"),
    "hide": (*_CHANGES, "changes/style", "changes/css"),
    "text": (*_CHANGES, "changes/override", "changes/text"),
    "link": (*_CHANGES, "changes/override", "changes/link"),
    "image": (*_CHANGES, "changes/override", "changes/image"),
    "html": (*_CHANGES, "changes/structure", "changes/html"),
    "move": (*_CHANGES, "changes/structure", "changes/move"),
    "javascript": (*_CHANGES, "changes/javascript", "errors"),
    "consent": ("data-layer", "consent-mode"),
    "page": ("goals/visit",),
    "click": ("goals/click",),
    "form": ("goals/form",),
    "data_layer": ("data-layer", "goals/message"),
    "purchase": ("data-layer", "goals/message"),
    "preview": (*_CHANGES, "preview-bar", "preview"),
    "tools": ("tools",),
}


def read(name: str) -> str:
    return (settings.ASSETS_DIR / "static" / "snippet" / f"{name}.js").read_text(encoding="utf-8")


@lru_cache(maxsize=256)
def runtime(features: frozenset[str]) -> str:
    """A JavaScript function that takes the project's configuration."""
    optional = (name for feature, names in PARTS.items() if feature in features for name in names)
    source = "\n".join(map(read, dict.fromkeys((*CORE, *optional, "start"))))
    return minified(f"(config) => {{\n{source}\n}}")


def minified(source: str) -> str:
    if sys.platform == "darwin":  # The better minifier has no wheel for Apple silicon.
        import rjsmin

        return str(rjsmin.jsmin(source))
    import minify  # Starts threads, so it must not be loaded before a server or worker forks.

    return str(minify.string("text/javascript", source))
