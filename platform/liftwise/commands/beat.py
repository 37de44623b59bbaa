import click


@click.command("beat")
def command() -> None:
    """Send the periodic tasks to the workers. One is enough, and a second does no harm."""
    from liftwise.celery import app

    app.start(["--quiet", "beat"])
