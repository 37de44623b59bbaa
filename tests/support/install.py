"""A whole install, driven through the `liftwise` command as an operator would."""

import contextlib
import json
import os
import subprocess
import sys
from dataclasses import dataclass

import httpx

from tests.support.processes import free_port, running, wait_for_http

EMAIL, PASSWORD = "owner@example.com", "correct-horse-battery"
_OURS = ("LIFTWISE_", "DJANGO_", "DATABASE_URL", "REDIS_URL", "EMAIL_URL")


def clean_environment(**variables):
    inherited = {name: value for name, value in os.environ.items() if not name.startswith(_OURS)}
    return inherited | {name: str(value) for name, value in variables.items()}


def api_client(url, key):
    headers = {"Authorization": f"Bearer {key}"}
    return httpx.Client(base_url=f"{url}/api/v1", headers=headers, timeout=60, trust_env=False)


@dataclass
class Served:
    url: str
    process: subprocess.Popen


class Install:
    def __init__(self, folder, database_url="", redis_url="", **variables):
        self.folder = folder
        self.command = [sys.executable, "-m", "liftwise"]
        self.environment = clean_environment(
            LIFTWISE_DATA_DIR=folder,
            LIFTWISE_PASSWORD=PASSWORD,
            LIFTWISE_SECRET_KEY="shared-by-every-machine-" + "0123456789" * 3
            if database_url
            else "",
            DATABASE_URL=database_url,
            REDIS_URL=redis_url,
        ) | {name: str(value) for name, value in variables.items()}

    def run(self, *arguments):
        command = [*self.command, *map(str, arguments)]
        return subprocess.run(command, env=self.environment, capture_output=True, text=True)

    def bootstrap(self, email=EMAIL, project="Shop"):
        """The new project's keys."""
        done = self.run("bootstrap", "--email", email, "--project", project)
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout)

    def start(self, *arguments, **options):
        return running([*self.command, *arguments], env=self.environment, **options)

    @contextlib.contextmanager
    def serve(self, *arguments, port=None, stdout=subprocess.DEVNULL):
        port = port or free_port()
        with self.start("serve", "--port", port, *arguments, stdout=stdout) as process:
            url = f"http://127.0.0.1:{port}"
            wait_for_http(f"{url}/healthz", process)
            yield Served(url, process)
