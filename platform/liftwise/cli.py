"""The `liftwise` command. Each module in `liftwise.commands` is one subcommand."""

import importlib
import pkgutil

import click
from django.core.exceptions import ImproperlyConfigured
from django.db import OperationalError

from liftwise import commands


class Subcommands(click.Group):
    """Imports only the subcommand that runs, so that each starts quickly."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return [module.name for module in pkgutil.iter_modules(commands.__path__)]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.list_commands(ctx):
            return None
        command: click.Command = importlib.import_module(f"liftwise.commands.{cmd_name}").command
        return command

    def invoke(self, ctx: click.Context) -> object:
        try:
            return super().invoke(ctx)
        except ImproperlyConfigured as error:
            raise click.ClickException(str(error)) from error
        except OperationalError as error:
            raise click.ClickException(f"The database cannot be used: {error}") from error


@click.group(cls=Subcommands)
@click.version_option(package_name="liftwise")
def main() -> None:
    """A/B/n tests and Thompson-sampling bandits."""
