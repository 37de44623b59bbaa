"""Replacing a project's public key."""

import secrets

from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import Q

from accounts.models import AuditEntry, Project
from accounts.models.project import KEY_STEM_LENGTH


@transaction.atomic
def rotate(project: Project, actor: str) -> None:
    """The old key stops at once in every process.

    Browsers remember their visitor under the key, so a new one makes everyone a new visitor.
    """
    Project.objects.select_for_update(no_key=True).get(pk=project.pk)
    in_browsers = project.experiments.filter(Q(assigned_by="browser") | Q(is_holdout=True))
    if live := in_browsers.filter(status__in=("running", "paused")).first():
        raise ValidationError(
            f"Finish “{live}” first. Under a new key, its visitors would be counted twice."
        )
    project.public_key = project.public_key[:KEY_STEM_LENGTH] + secrets.token_hex(6)
    project.save(update_fields=["public_key"])
    AuditEntry.record(project, actor, "rotated the public key")
