"""A project's mail settings."""

from typing import Any

from django.core.exceptions import ValidationError

from accounts import encryption
from accounts.addresses import normalise_domain
from accounts.models import AuditEntry, Project
from experiments.integrations import network
from experiments.lifecycle.rules import assign, check_fields, require
from experiments.lifecycle.transaction import changing_project
from experiments.models.campaign import Mailer

SERVER = ("host", "port", "security", "username")
FIELDS = (*SERVER, "rate", "configuration_set", "topic")


def mailer_of(project_id: int) -> Mailer:
    return Mailer.objects.get_or_create(project_id=project_id)[0]


def save(project: Project, *, by: str, password: str = "", **fields: Any) -> Mailer:
    """Change what is given. An empty password keeps the stored one, for the same server only."""
    with changing_project(project):
        require(not project.is_demo, "host", "The demo project sends no email.")
        mailer = mailer_of(project.pk)
        if fields.get("host"):
            fields["host"] = _host(fields["host"])
        changed = assign(mailer, fields, FIELDS)
        check_fields(mailer)
        if set(changed) & set(SERVER):
            mailer.password = ""  # Or it could be read by sending it to a server of one's own.
        if password and mailer.username:
            mailer.password = encryption.encrypt(password)
            changed.append("password")
        if "topic" in changed:
            mailer.topic_confirmed = False
        _check(mailer, password)
        mailer.save()
        if changed:
            AuditEntry.record(project, by, f"changed the mail settings: {', '.join(changed)}")
        return mailer


def _host(text: str) -> str:
    try:
        host = normalise_domain(text)
        if "/" in text or (":" in text and not text.endswith("]")):
            raise ValueError("give the name alone, such as smtp.example.com")
    except ValueError as error:
        raise ValidationError({"host": f"This host cannot be used: {error}."}) from None
    return host


def _check(mailer: Mailer, password: str) -> None:
    try:
        network.check_host(mailer.hostname, mailer.port)
    except network.PrivateHostError as error:
        raise ValidationError({"host": str(error)}) from None
    require(mailer.username or not password, "username", "A password needs a username.")
    if not mailer.username:
        return
    require(mailer.username.isascii(), "username", "Use ASCII characters only.")
    require(password.isascii(), "password", "Use ASCII characters only.")
    require(mailer.password, "password", "Enter the password for this server and username.")
    require(
        mailer.security != Mailer.Security.NONE or network.is_allowed(mailer.hostname, mailer.port),
        "security",
        "The password would cross the internet unencrypted. Choose STARTTLS or TLS.",
    )
