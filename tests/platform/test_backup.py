import itertools
import stat
import threading
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest

from tests.support.install import Install, api_client
from tests.support.processes import wait_until

EXPERIMENT = {
    "key": "test",
    "name": "Tést",
    "mode": "fixed",
    "goal": "order",
    "variants": [{"key": "a"}, {"key": "b", "payload": {"price": [1.5, None]}}],
}


def fill(api):
    api.post("/goals", json={"key": "order", "kind": "value"}).raise_for_status()
    for key in ("test", "busy"):
        api.post("/experiments", json=EXPERIMENT | {"key": key}).raise_for_status()
        api.post(f"/experiments/{key}/start").raise_for_status()
    visitors = [f"vísitor-{number}" for number in range(200)]
    api.post("/experiments/test/assign", json={"visitors": visitors}).raise_for_status()
    api.post("/identify", json={"visitor": visitors[0], "user": visitors[1]}).raise_for_status()
    events = [{"visitor": v, "goal": "order", "value": n / 3} for n, v in enumerate(visitors[:50])]
    api.post("/events", json={"events": events}).raise_for_status()


def results(api):
    return api.post("/experiments/test/refresh").json()["variants"]


def keep_busy(api, acknowledged, done):
    for number in itertools.takewhile(lambda _: not done.is_set(), range(100_000)):
        api.post("/decide", json={"experiment": "busy", "visitor": str(number)}).raise_for_status()
        acknowledged.append(number)


@pytest.mark.parametrize(
    ("source", "target"), [("sqlite", "sqlite"), ("sqlite", "postgres"), ("postgres", "postgres")]
)
def test_a_backup_under_load_restores_whole(request, tmp_path, source, target):
    def install(name, database):
        url = database == "postgres" and request.getfixturevalue("postgres").new_database()
        return Install(tmp_path / name, url or "")

    old, new, file = install("old", source), install("new", target), tmp_path / "backup"
    key, acknowledged, done = old.bootstrap()["secret_key"], [], threading.Event()
    with old.serve() as server, ThreadPoolExecutor() as pool:
        api = api_client(server.url, key)
        fill(api)
        expected = results(api)
        shared = httpx.URL(api.post("/experiments/test/share").json()["url"]).path
        load = pool.submit(keep_busy, api, acknowledged, done)
        before = wait_until(lambda: len(acknowledged))
        backed_up = old.run("backup", file)
        done.set()
        load.result()
    assert backed_up.returncode == 0, backed_up.stderr
    assert stat.S_IMODE(file.stat().st_mode) == 0o600

    restored = new.run("restore", file)
    assert restored.returncode == 0, restored.stderr
    with new.serve() as server:
        api = api_client(server.url, key)
        assert results(api) == expected
        assert api.post("/experiments/busy/refresh").json()["visitors"] >= before
        assert api.get(server.url + shared).status_code == 200
        assert api.post("/experiments", json=EXPERIMENT | {"key": "next"}).status_code == 201
    assert new.run("recount", "--check").returncode == 0
    if target == "sqlite":
        assert (new.folder / "secret_key").read_text() == (old.folder / "secret_key").read_text()


def test_nothing_is_overwritten_unasked(tmp_path):
    install, file, other = Install(tmp_path), tmp_path / "backup", tmp_path / "notes.txt"
    other.write_text("Not a backup.")
    install.bootstrap()
    assert "not a Liftwise backup" in install.run("backup", other).stderr
    assert "not a Liftwise backup" in install.run("restore", "--replace", other).stderr
    assert other.read_text() == "Not a backup."
    assert install.run("backup", file).returncode == 0
    assert "has data" in install.run("restore", file).stderr
    assert install.run("restore", "--replace", file).returncode == 0
