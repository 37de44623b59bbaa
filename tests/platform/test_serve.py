"""The product as installed, at both sizes: nothing here calls `refresh` or touches the database."""

import contextlib
import csv
import random
import sqlite3
import stat
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import httpx
import psutil
import pytest

from tests.support.install import Install, api_client
from tests.support.processes import wait_until

UPWORTHY = Path(__file__).parents[3] / "shared/data/upworthy.csv"


@pytest.fixture(params=["embedded", "scaled out"])
def install(request, tmp_path):
    """Either size, with its tasks ready to run."""
    with contextlib.ExitStack() as stack:
        if request.param == "embedded":
            made = Install(tmp_path)
        else:
            database = request.getfixturevalue("postgres").new_database()
            made = Install(tmp_path, database, request.getfixturevalue("redis_server").url)
        made.keys = made.bootstrap()
        if request.param == "scaled out":
            stack.enter_context(made.start("worker", "--concurrency", 2))
            stack.enter_context(made.start("beat"))
        yield made


def start_bandit(api, variants):
    variants = [{"key": key} for key in variants]
    body = {
        "key": "test",
        "name": "Test",
        "mode": "thompson",
        "goal": "click",
        "variants": variants,
    }
    api.post("/experiments", json=body).raise_for_status()
    api.post("/experiments/test/start").raise_for_status()


def decide(api, visitor):
    return api.post("/decide", json={"experiment": "test", "visitor": visitor}).json()["variant"]


def click(api, visitors):
    events = [{"visitor": visitor, "goal": "click"} for visitor in visitors]
    api.post("/events", json={"events": events}).raise_for_status()


def column(api, name):
    return {v["key"]: v[name] for v in api.get("/experiments/test/report").json()["variants"]}


def test_the_tasks_count_conversions_and_move_the_weights_unaided(install):
    with install.serve("--workers", 2) as server, ThreadPoolExecutor(16) as pool:
        api = api_client(server.url, install.keys["secret_key"])
        start_bandit(api, "ab")
        visitors = [f"visitor-{number}" for number in range(400)]
        # Each visitor twice at once, so that two processes race for the exposure.
        twice = [visitor for visitor in visitors for _ in range(2)]
        answers = set(zip(twice, pool.map(lambda v: decide(api, v), twice), strict=True))
        assert len(answers) == len(visitors)
        clicked = [visitor for visitor, variant in answers if variant == "b"][:60]
        click(api, clicked)

        wait_until(lambda: column(api, "conversions") == {"a": 0, "b": 60}, what="the counts")
        assert sum(column(api, "visitors").values()) == 400
        wait_until(lambda: column(api, "weight")["b"] > 0.9, 120, "new weights")
        assert install.run("recount", "--check").returncode == 0


@pytest.mark.skipif(not UPWORTHY.exists(), reason="../shared/data is absent")
def test_a_bandit_on_a_real_tests_rates_moves_most_traffic_to_the_best_headline(tmp_path):
    with UPWORTHY.open() as file:
        rows = [r for r in csv.DictReader(file) if r["experiment"] == "5143607b220cb8000200091c"]
    rates = {row["variant"]: int(row["clicks"]) / int(row["impressions"]) for row in rows}
    install, chance = Install(tmp_path), random.Random(1)
    with install.serve() as server:
        api = api_client(server.url, install.bootstrap()["secret_key"])
        start_bandit(api, rates)
        for wave in range(20):
            visitors = [f"{wave}-{number}" for number in range(2_000)]
            given = api.post("/experiments/test/assign", json={"visitors": visitors}).json()
            rows = given["assignments"]
            click(api, [row["visitor"] for row in rows if chance.random() < rates[row["variant"]]])
            api.post("/experiments/test/refresh").raise_for_status()
        best = max(rates, key=rates.get)
        assert column(api, "weight")[best] > 0.8
        assert column(api, "visitors")[best] > 20_000
    assert install.run("recount", "--check").returncode == 0

    with contextlib.closing(sqlite3.connect(tmp_path / "liftwise.sqlite3")) as database, database:
        database.execute("UPDATE experiments_count SET converters = converters + 1")
    codes = [install.run("recount", *flag).returncode for flag in (["--check"], [], ["--check"])]
    assert codes == [1, 0, 0]


def test_a_first_start_is_private_and_prints_a_link_that_signs_in(tmp_path):
    install, output = Install(tmp_path / "data"), tmp_path / "output"
    with output.open("w") as stdout, install.serve(stdout=stdout) as server:
        link = next(
            word for word in output.read_text().split() if word.startswith(server.url + "/")
        )
        assert httpx.get(link, follow_redirects=True, trust_env=False).status_code == 200
        for path in (install.folder, install.folder / "secret_key"):
            assert not path.stat().st_mode & (stat.S_IRWXG | stat.S_IRWXO)

        second = install.run("serve", "--port", server.url.rpartition(":")[2])
        assert (second.returncode, "Choose another" in second.stderr) == (1, True)

        workers = psutil.Process(server.process.pid).children()
        server.process.kill()
        wait_until(lambda: not any(map(is_alive, workers)), what="the workers to end")


def is_alive(process):
    with contextlib.suppress(psutil.NoSuchProcess):
        return process.status() != psutil.STATUS_ZOMBIE


def test_a_shared_database_needs_a_shared_secret(tmp_path):
    done = Install(tmp_path, DATABASE_URL=f"sqlite:///{tmp_path}/shared.sqlite3").run("recount")
    assert done.returncode == 1
    assert "LIFTWISE_SECRET_KEY. Make one with" in done.stderr
    assert "Traceback" not in done.stderr
