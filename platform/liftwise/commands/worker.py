import click


@click.command("worker")
@click.option("--concurrency", default=4, show_default=True, type=click.IntRange(1))
def command(concurrency: int) -> None:
    """Run tasks from Redis. Start any number."""
    from liftwise.celery import app

    alone = ["--without-gossip", "--without-mingle", "--without-heartbeat"]
    app.worker_main(["--quiet", "worker", f"--concurrency={concurrency}", *alone])
