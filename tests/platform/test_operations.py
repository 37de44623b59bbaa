import json
import logging
import subprocess
import sys
from types import SimpleNamespace

import httpx
import pytest

from experiments.delivery import cache, rates
from experiments.delivery.admission import MAX_WAITING, OVERHEAD, Admission
from experiments.delivery.refusal import Refusal
from liftwise.logs import Formatter
from tests.support.install import Install, api_client
from tests.support.processes import wait_until

NO_EVENTS = {"events": []}


def test_a_flood_on_a_public_key_is_refused_and_leaves_the_others_served(tmp_path):
    install = Install(tmp_path, LIFTWISE_PUBLIC_KEY_RATE=1, LIFTWISE_METRICS_TOKEN="scraper")
    flooded, other = install.bootstrap(), install.bootstrap("other@example.com")
    with install.serve() as server:
        public = api_client(server.url, flooded["public_key"])
        answers = [public.post("/events", json=NO_EVENTS) for _ in range(100)]
        refusal = next(answer for answer in answers if answer.status_code == 429)
        assert 1 <= int(refusal.headers["retry-after"]) <= rates.WINDOW_SECONDS + 1
        for key in (flooded["secret_key"], other["public_key"]):
            assert api_client(server.url, key).post("/events", json=NO_EVENTS).status_code == 200

        assert httpx.get(f"{server.url}/metrics", trust_env=False).status_code == 401
        metrics = api_client(server.url, "scraper").get(f"{server.url}/metrics").text
        refused = sum(answer.status_code == 429 for answer in answers)
        assert f'_count{{route="/api/v1/events",status="429"}} {refused}.0' in metrics
        assert "liftwise_database_up 1.0" in metrics


def test_metrics_are_closed_by_default(server):
    assert server.http.get("/metrics").status_code == 404


def test_processes_share_a_limit_through_redis(project, redis_server, settings, monkeypatch):
    monkeypatch.setattr(rates, "WINDOW_SECONDS", 10**9)
    settings.PUBLIC_KEY_RATE = 1
    cache.current([project.public_key])
    busy, quiet = rates.Rates(), rates.Rates()
    for process in (busy, quiet):
        process.count(project.public_key, False, 0)
        process.share_through(redis_server.url)
    busy.count(project.public_key, False, 10**12)

    def refused():
        try:
            quiet.count(project.public_key, False, 0)
        except Refusal as refusal:
            return refusal

    assert wait_until(refused).status == 429


def test_the_queue_is_bounded_and_one_public_key_gets_only_part_of_it():
    admission = Admission()

    def fill(key, secret):
        for _ in range(MAX_WAITING // OVERHEAD + 2):
            admission.enter(key, secret, 0)

    for key, secret, status in (("pk_flood", False, 429), ("digest", True, 503)):
        admission.enter("pk_other", False, 0)
        with pytest.raises(Refusal) as refusal:
            fill(key, secret)
        assert refusal.value.status == status
    admission.leave("digest", 0)
    admission.enter("pk_other", False, 0)


def test_a_log_line_is_json_with_no_key_password_or_token():
    match = SimpleNamespace(route="welcome/<token>/")
    error = OSError("redis://:hunter2@cache:6379 refused sk_0123456789abcdef")
    record = logging.LogRecord(
        "django.request",
        logging.ERROR,
        "",
        0,
        "Failed: %s",
        ("/welcome/t0ken/",),
        (OSError, error, None),
    )
    record.request = SimpleNamespace(path="/welcome/t0ken/", resolver_match=match)
    line = Formatter().format(record)
    assert json.loads(line)["message"] == "Failed: /welcome/<token>/"
    assert "refused" in json.loads(line)["traceback"]
    assert not any(secret in line for secret in ("hunter2", "0123456789", "t0ken"))


def test_the_deployment_check_is_clean_behind_https(tmp_path):
    environment = Install(tmp_path, LIFTWISE_URL="https://liftwise.example.com").environment
    command = [sys.executable, "manage.py", "check", "--deploy", "--fail-level", "WARNING"]
    done = subprocess.run(command, env=environment, capture_output=True, text=True)
    assert "no issues (0 silenced)" in done.stdout, done.stderr
