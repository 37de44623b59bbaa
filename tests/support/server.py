"""Fixtures: a real server on the tests' database. It runs no tasks; tests call `refresh`."""

import os
import sys
from dataclasses import dataclass
from pathlib import Path

import httpx
import pytest
from django.conf import settings
from django.db import connection

from tests.support.install import api_client, clean_environment
from tests.support.processes import free_port, running, wait_for_http
from tests.support.services import Postgres, Redis


@dataclass
class Server:
    url: str
    api: httpx.Client  # At /api/v1, with the project's secret key.
    http: httpx.Client  # At the root, with no key.


@pytest.fixture(scope="session")
def server_url(django_db_setup):
    port, name = free_port(), connection.settings_dict["NAME"]
    url = f"http://127.0.0.1:{port}"
    cluster = os.environ["DATABASE_URL"].rpartition("/")[0] or "sqlite://"
    environment = clean_environment(
        DJANGO_SETTINGS_MODULE="tests.support.server_settings",
        DATABASE_URL=f"{cluster}/{name}",
        LIFTWISE_DATA_DIR=settings.DATA_DIR,
        LIFTWISE_SECRET_KEY=settings.SECRET_KEY,
        LIFTWISE_URL=url,
    )
    granian = [sys.executable, "-m", "granian", "--interface", "asginl", "--no-ws", "--no-log"]
    command = [*granian, "--workers-kill-timeout", 1, "--port", port, "liftwise.asgi:application"]
    with running(command, env=environment, cwd=Path(__file__).parents[2]) as process:
        wait_for_http(f"{url}/healthz", process)
        yield url


@pytest.fixture
def server(transactional_db, server_url, settings, secret_key):
    settings.LIFTWISE_URL = server_url
    with (
        api_client(server_url, secret_key) as api,
        httpx.Client(base_url=server_url, timeout=60, trust_env=False) as http,
    ):
        yield Server(server_url, api, http)


@pytest.fixture(scope="session")
def postgres():
    with Postgres() as cluster:
        yield cluster


@pytest.fixture
def redis_server():
    with Redis() as started:
        yield started
