import click
from django.core.exceptions import ValidationError

from liftwise.schema import migrate


@click.command()
@click.argument("email")
@click.option("--operator", is_flag=True, help="Make this user an operator, creating them if new.")
@click.option("--reset-two-factor", is_flag=True, help="Remove their authenticator and codes.")
def command(email: str, operator: bool, reset_two_factor: bool) -> None:
    """Print a one-time link at which a user chooses a password."""
    migrate()
    from allauth.mfa.models import Authenticator

    from accounts.links import password_link
    from accounts.models import User
    from accounts.onboarding import make_operator

    email = email.strip().lower()
    try:
        user = make_operator(email) if operator else User.objects.get(email=email, is_active=True)
    except ValidationError as error:
        raise click.ClickException(" ".join(error.messages)) from error
    except User.DoesNotExist as error:
        raise click.ClickException(
            f"No active user has the address {email}. Add --operator to make an operator."
        ) from error
    if reset_two_factor:
        Authenticator.objects.filter(user=user).delete()
    click.echo(password_link(user))
