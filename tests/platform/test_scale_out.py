"""Two servers, two workers and a beat, each with its own data folder, behind nginx."""

import contextlib
import re
import ssl
from pathlib import Path

import httpx
import pytest
import trustme

from tests.support.install import EMAIL, PASSWORD, Install
from tests.support.processes import free_port, running, wait_until
from tests.support.services import program

NGINX = Path(__file__).parents[2] / "deploy/nginx.conf"
FOLDERS = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")


def nginx(folder, port, upstreams, authority):
    certificate = folder / "certificate.pem"
    authority.issue_cert("localhost").private_key_and_cert_chain_pem.write_to_path(certificate)
    site = re.sub(r"/etc/letsencrypt/\S+pem", str(certificate), NGINX.read_text())
    for shipped, local in {
        "server 127.0.0.1:8000;": "".join(f"server 127.0.0.1:{each};" for each in upstreams),
        "listen 80;": f"listen 127.0.0.1:{free_port()};",
        "listen 443": f"listen 127.0.0.1:{port}",
    }.items():
        site = site.replace(shipped, local)
    scratch = "".join(f"{name}_temp_path {folder}/{name};" for name in FOLDERS)
    whole = (
        f"daemon off; master_process off; pid {folder}/pid; events {{}} http {{ {scratch} {site} }}"
    )
    (folder / "nginx.conf").write_text(whole)
    return running([program("nginx"), "-e", "stderr", "-c", folder / "nginx.conf"])


@pytest.fixture
def cluster(tmp_path, postgres, redis_server):
    """A client of the proxy, which sends each request to the other server, and the keys."""
    port, database, authority = free_port(), postgres.new_database(), trustme.CA()
    url, upstreams = f"https://localhost:{port}", [free_port(), free_port()]

    def machine(name):
        return Install(
            tmp_path / name, database, redis_server.url, LIFTWISE_URL=url, LIFTWISE_PROXIES=1
        )

    keys, trust = machine("set-up").bootstrap(), ssl.create_default_context()
    authority.configure_trust(trust)
    with contextlib.ExitStack() as stack:
        stack.enter_context(nginx(tmp_path, port, upstreams, authority))
        stack.enter_context(machine("beat").start("beat"))
        for number, upstream in enumerate(upstreams):
            stack.enter_context(machine(f"worker-{number}").start("worker", "--concurrency", 1))
            stack.enter_context(machine(f"server-{number}").serve(port=upstream))
        client = httpx.Client(base_url=url, verify=trust, trust_env=False, timeout=60)
        yield stack.enter_context(client), keys


def submit(client, path, data, **options):
    token = re.search(r'name="csrfmiddlewaretoken" value="(\w+)"', client.get(path).text)[1]
    headers = {"Origin": str(client.base_url)}
    return client.post(path, data=data | {"csrfmiddlewaretoken": token}, headers=headers, **options)


def test_sign_ins_signed_links_uploads_and_exports_work_across_servers(cluster):
    client, keys = cluster

    def api(path, body=None, method="POST"):
        headers = {"Authorization": f"Bearer {keys['secret_key']}"}
        return client.request(
            method, f"/api/v1{path}", json=body, headers=headers
        ).raise_for_status()

    signed_in = submit(client, "/accounts/login/", {"login": EMAIL, "password": PASSWORD})
    assert signed_in.status_code == 302
    assert "Secure" in signed_in.headers["set-cookie"]
    assert "max-age" in signed_in.headers["strict-transport-security"]

    experiment = {
        "name": "Test",
        "mode": "fixed",
        "goal": "signup",
        "variants": [{"key": "a"}, {"key": "b"}],
    }
    api("/experiments", experiment | {"key": "test"})
    api("/experiments/test/start")
    assert all(
        api("/decide", {"experiment": "test", "visitor": v}).json()["enrolled"] for v in "pqrs"
    )
    api("/events", {"events": [{"visitor": "p", "goal": "signup"}]})

    def conversions():
        report = api("/experiments/test/report", method="GET").json()
        return sum(variant["conversions"] for variant in report["variants"])

    wait_until(conversions, 120, "a worker's count")

    page = {"key": "page", "assigned_by": "browser", "url": "https://shop.example/"}
    api("/experiments", experiment | page)
    launch = client.get("/p/1/experiments/page/launch/").text
    preview = re.search(r"liftwise_preview=([^\"&<\s]+)", launch)[1]
    shared = api("/experiments/test/share").json()["url"]
    for _ in range(2):
        assert "Previewing" in client.get(f"/preview/{preview}.js").text
    for _ in range(2):
        assert client.get(shared).status_code == 200
    for _ in range(2):
        assert len(client.get("/p/1/experiments/test/export/exposures.csv").text.splitlines()) == 5
    totals = {"file": ("totals.csv", "variant,visitors,conversions\nold,4321,100\nnew,4400,150\n")}
    assert "4,321" in submit(client, "/p/1/tools/file/", {}, files=totals).text
