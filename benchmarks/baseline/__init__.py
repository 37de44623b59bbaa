"""The yardstick: a plain DRF view with `get_or_create`, on gunicorn with 4 threads."""

import contextlib
import subprocess
import sys
from collections.abc import Iterator

from tests.support.install import Install, Served
from tests.support.processes import free_port, running, wait_for_http

PATH = "/decide"


@contextlib.contextmanager
def serve(install: Install) -> Iterator[Served]:
    """On the install's own database, with the same durability."""
    port = free_port()
    environment = install.environment | {"DJANGO_SETTINGS_MODULE": f"{__name__}.settings"}
    django = [sys.executable, "-m", "django", "migrate", "--run-syncdb", "--verbosity=0"]
    subprocess.run(django, env=environment, check=True)
    gunicorn = [sys.executable, "-m", "gunicorn", "--threads=4", "--log-level=error"]
    command = [*gunicorn, f"--bind=127.0.0.1:{port}", "django.core.wsgi:get_wsgi_application()"]
    with running(command, env=environment) as process:
        url = f"http://127.0.0.1:{port}"
        wait_for_http(url + PATH, process)
        yield Served(url, process)
