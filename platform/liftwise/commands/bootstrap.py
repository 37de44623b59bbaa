import json
import os

import click
from django.core.exceptions import ValidationError
from django.db import transaction

from liftwise.schema import migrate


@click.command()
@click.option("--email", required=True, help="The owner's email address.")
@click.option("--project", "name", required=True, help="The project's name.")
def command(email: str, name: str) -> None:
    """Make a user, an organisation and a project, and print the project's keys as JSON.

    The password is read from LIFTWISE_PASSWORD.
    """
    password = os.environ.get("LIFTWISE_PASSWORD")
    if not password:
        raise click.ClickException("Set LIFTWISE_PASSWORD to the user's password.")
    migrate()
    try:
        keys = _bootstrap(email.strip().lower(), password, name.strip())
    except ValidationError as error:
        problems = (f"{field}: {' '.join(texts)}" for field, texts in error.message_dict.items())
        raise click.ClickException(" ".join(problems)) from error
    click.echo(json.dumps(keys))


def _bootstrap(email: str, password: str, name: str) -> dict[str, str | int]:
    from accounts.models import ApiKey, User
    from accounts.onboarding import create_workspace

    user = User.objects.filter(email=email).first()
    if user and not user.check_password(password):
        raise click.ClickException(
            f"{email} already has an account, with another password. Nothing was changed."
        )
    with transaction.atomic():
        project = create_workspace(user or User.objects.create_user(email, password), name)
        secret = ApiKey.issue(project, "Bootstrap")
    return {"project_id": project.pk, "public_key": project.public_key, "secret_key": secret}
