import multiprocessing
import os
import socket
import tempfile
import threading
from concurrent.futures import ProcessPoolExecutor
from typing import Any

import click
from granian import Granian
from granian.constants import Interfaces
from granian.log import LogLevels

from liftwise.shop import Shop


@click.command("serve")
@click.option("--host", default="127.0.0.1", show_default=True, help="The address to listen on.")
@click.option("--port", default=8000, show_default=True, type=click.IntRange(1, 65_535))
@click.option("--workers", default=1, show_default=True, type=click.IntRange(1))
@click.option("--demo", is_flag=True, help="Add a demo shop with simulated visitors.")
def command(host: str, port: int, workers: int, demo: bool) -> None:
    """Migrate the database, then serve."""
    host = _bindable(host, port)
    shown = "127.0.0.1" if host in ("0.0.0.0", "::") else f"[{host}]" if ":" in host else host
    os.environ["LIFTWISE_URL"] = os.environ.get("LIFTWISE_URL") or f"http://{shown}:{port}"
    shop = Shop.beside(host, port) if demo else None
    os.environ["LIFTWISE_DEMO_SHOP_URL"] = shop.url if shop else ""
    # This process only watches the workers. Preparing elsewhere keeps Django out of its memory.
    with ProcessPoolExecutor(1) as pool:
        greeting, shop_page = pool.submit(_prepare).result()
    if shop:
        shop.open(shop_page)
    click.echo(greeting)
    with tempfile.TemporaryDirectory(prefix="liftwise-metrics-") as folder:
        os.environ["PROMETHEUS_MULTIPROC_DIR"] = folder
        _serve(host, port, workers)


def _serve(host: str, port: int, workers: int) -> None:
    Granian(
        "liftwise.asgi:application",
        address=host,
        port=port,
        workers=workers,
        interface=Interfaces.ASGI,
        websockets=False,
        backlog=4_096,
        log_level=LogLevels.error,
        respawn_failed_workers=True,
        workers_kill_timeout=15,
    ).serve(target_loader=_load, wrap_loader=False)


def _bindable(host: str, port: int) -> str:
    """The host's address. Granian would share a port that is in use, and say nothing."""
    try:
        family, _, _, _, address = min(socket.getaddrinfo(host, port))
        socket.create_server(address, family=family).close()
    except OSError as error:
        raise click.ClickException(
            f"Cannot listen on {host}:{port}: {error.strerror}. Choose another --host or --port."
        ) from error
    return str(address[0])


def _prepare() -> tuple[str, str]:
    """What to tell the user, and the demo shop's page."""
    from liftwise import schema

    schema.migrate()

    from django.conf import settings

    from accounts.onboarding import first_sign_in_link
    from experiments.demo import project as demo

    lines = [f"Liftwise is starting at {settings.LIFTWISE_URL}"]
    shop_page = ""
    if settings.DEMO_SHOP_URL:
        shop_page = demo.prepare(settings.DEMO_SHOP_URL)
        lines.append(f"The demo shop, whose history is simulated, is at {settings.DEMO_SHOP_URL}")
    if link := first_sign_in_link():
        lines.append(f"Sign in with this one-time link: {link}")
    return "\n".join(lines), shop_page


def _load() -> Any:
    threading.Thread(target=_end_with_parent, daemon=True).start()
    from liftwise.asgi import application

    return application


def _end_with_parent() -> None:
    """A worker that outlived a killed server would keep its port."""
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
