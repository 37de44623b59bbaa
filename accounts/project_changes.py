"""Changes to a project's settings and public key, each with its entry in the audit log."""

import secrets
from collections.abc import Sequence

from django.db import transaction

from accounts.models import AuditEntry, Project
from accounts.models.project import KEY_STEM_LENGTH


@transaction.atomic
def save_settings(project: Project, changed: Sequence[str], actor: str) -> None:
    if changed:
        project.save(update_fields=changed)
        changes = "; ".join(f"{name} to {getattr(project, name)}" for name in changed)
        AuditEntry.record(project, actor, f"changed the project's {changes}")


@transaction.atomic
def rotate_public_key(project: Project, actor: str) -> None:
    """The old key stops at once in every process. Browsers know their visitor by its stem."""
    project.public_key = project.public_key[:KEY_STEM_LENGTH] + secrets.token_hex(6)
    project.save(update_fields=["public_key"])
    AuditEntry.record(project, actor, "rotated the public key")
