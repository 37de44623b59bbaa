import json
import shutil
import subprocess

import pytest
from openfeature import api as openfeature
from openfeature.contrib.provider.ofrep import OFREPProvider
from openfeature.evaluation_context import EvaluationContext

from accounts.models import ApiKey
from experiments import lifecycle
from experiments.models import Conflict, Exposure
from tests.support import npm
from tests.support.guides import examples, run
from tests.support.processes import unavailable, wait_until

ANN = EvaluationContext("ann")
JAVASCRIPT = "text/javascript"
PACKAGES = {
    "core": "1.12.0",
    "server-sdk": "1.23.0",
    "ofrep-provider": "0.1.3",
    "web-sdk": "1.10.0",
    "ofrep-web-provider": "0.4.3",
}
# What the web provider imports, and where npm puts it.
MODULES = {
    "core": "core/dist/esm/index.js",
    "web-sdk": "web-sdk/dist/esm/index.js",
    "ofrep-web-provider": "ofrep-web-provider/index.esm.js",
    "ofrep-core": "ofrep-web-provider/node_modules/@openfeature/ofrep-core/index.esm.js",
}


@pytest.fixture(scope="module")
def packages():
    folder = npm.CACHE / "-".join(["openfeature", *PACKAGES.values()])
    if not (folder / "package.json").exists():
        command = shutil.which("npm") or unavailable("npm is not installed.")
        folder.mkdir(parents=True, exist_ok=True)
        wanted = [f"@openfeature/{name}@{version}" for name, version in PACKAGES.items()]
        options = ["--ignore-scripts", "--no-package-lock", "--no-audit", "--prefix", folder]
        if subprocess.run([command, "install", *options, *wanted]).returncode:
            unavailable("npm could not install OpenFeature's packages.")
    return folder


@pytest.fixture
def flags(server, secret_key):
    """The real Python SDK's client."""
    headers = {"Authorization": f"Bearer {secret_key}"}
    provider = OFREPProvider(server.url, headers_factory=lambda: headers, timeout=60)
    provider.session.trust_env = False
    openfeature.set_provider_and_wait(provider)
    yield openfeature.get_client()
    openfeature.clear_providers()


def only_b(payload=None):
    return [{"key": "a", "weight": 0}, {"key": "b", "payload": payload}]


def evaluate(server, key, path="", body=None, **headers):
    body = {"context": {"targetingKey": "ann"}} if body is None else body
    return server.http.post(
        f"/ofrep/v1/evaluate/flags{path}",
        content=body if isinstance(body, str) else json.dumps(body),
        headers={"Authorization": f"Bearer {key}", **headers},
    )


@pytest.mark.parametrize(
    ("kind", "payload", "default"),
    [
        ("boolean", False, True),
        ("string", "Hi", ""),
        ("integer", 3, 0),
        ("float", 0.5, 0.0),
        ("object", {"colour": "red"}, {}),
    ],
)
def test_a_payload_is_the_flags_value(flags, make_experiment, kind, payload, default):
    make_experiment(variants=only_b(payload))

    details = getattr(flags, f"get_{kind}_details")("headline", default, ANN)

    assert (details.value, details.variant, details.reason) == (payload, "b", "SPLIT")
    assert Exposure.objects.get().allocation_id == details.flag_metadata["allocation"]


def test_the_reason_follows_the_experiments_life(flags, make_experiment):
    experiment = make_experiment(variants=only_b("New"), start=False)

    def read():
        details = flags.get_string_details("headline", "From the code", ANN)
        return details.value, details.reason

    assert read() == ("From the code", "DISABLED")
    lifecycle.start(experiment, by="tests")
    assert read() == ("New", "SPLIT")
    lifecycle.finish(experiment, by="tests", rollout="b")
    assert read() == ("New", "STATIC")


def test_the_context_is_targeted_and_its_lists_are_left_out(flags, make_experiment):
    rule = {"attribute": "plan", "operator": "is", "values": ["pro"]}
    make_experiment(variants=only_b(), targeting=[rule])

    free, pro = (
        flags.get_string_details("headline", "", EvaluationContext(plan, {"plan": plan, "x": [1]}))
        for plan in ("free", "pro")
    )

    assert [(free.value, free.reason), (pro.value, pro.reason)] == [("a", "STATIC"), ("b", "SPLIT")]


@pytest.mark.parametrize(
    ("key", "context", "code"),
    [
        ("unknown", ANN, "FLAG_NOT_FOUND"),
        ("headline", None, "TARGETING_KEY_MISSING"),
        ("headline", EvaluationContext("a\0"), "INVALID_CONTEXT"),
        ("on-page", ANN, "GENERAL"),
    ],
)
def test_the_sdk_understands_each_failure(flags, make_experiment, key, context, code):
    make_experiment()
    make_experiment("on-page", assigned_by="browser")

    details = flags.get_string_details(key, "default", context)

    assert (details.value, details.error_code.value) == ("default", code)
    assert not Exposure.objects.exists()


def test_a_malformed_body_fails_in_the_protocols_shape(server, secret_key):
    one, bulk = (evaluate(server, secret_key, path, "{") for path in ("/headline", ""))

    assert (one.status_code, bulk.status_code) == (400, 400)
    assert one.json() == {**bulk.json(), "key": "headline"}
    assert bulk.json().keys() == {"errorCode", "errorDetails"}
    assert bulk.json()["errorCode"] == "PARSE_ERROR"


def test_each_key_reaches_its_own_flags_and_bulk_counts_nobody(server, project, make_experiment):
    for assigner in ("app", "server", "browser", "external"):
        make_experiment(assigner, assigned_by=assigner)
    lifecycle.start_holdout(project, by="tests", share=0.1, goal="signup")
    reader = ApiKey.issue(project, "Reports", can_write=False)

    public, secret = (evaluate(server, key).json()["flags"] for key in (project.public_key, reader))

    assert [flag["key"] for flag in public] == ["app"]
    assert [flag["key"] for flag in secret] == ["app", "server"]
    assert evaluate(server, project.public_key, "/server").status_code == 404
    assert evaluate(server, reader, "/server").status_code == 403
    assert evaluate(server, "sk_wrong").status_code == 401
    assert not Exposure.objects.exists()


def test_unchanged_flags_are_not_sent_again(server, secret_key, make_experiment):
    experiment = make_experiment()
    known = {"If-None-Match": evaluate(server, secret_key).headers["ETag"]}

    assert evaluate(server, secret_key, **known).status_code == 304
    lifecycle.pause(experiment, by="tests")
    assert evaluate(server, secret_key, **known).status_code == 200


@pytest.mark.parametrize("language", ["python", "js"])
def test_the_guides_server_examples_run(server, secret_key, make_experiment, request, language):
    make_experiment("checkout", only_b(), assigned_by="app")
    folder = request.getfixturevalue("packages") if language == "js" else None

    output = run(examples("openfeature.md", language), language, server.url, secret_key, folder)

    assert output == "b\n"
    assert Exposure.objects.get().segment == '{"device":"mobile"}'


def test_the_hook_counts_the_variant_shown_across_a_change_of_weights(
    server, project, make_experiment, packages, site, page
):
    experiment = make_experiment("checkout", only_b(), assigned_by="app")
    make_experiment("never-read", assigned_by="app")
    first = experiment.allocations.get()
    installed = packages / "node_modules" / "@openfeature"
    imports = {
        f"@openfeature/{name}": site.add(f"/{name}.js", (installed / f).read_text(), JAVASCRIPT)
        for name, f in MODULES.items()
    }
    site.add("/connect.js", examples("openfeature.md", "javascript")[0], JAVASCRIPT)
    url = site.add("/", f'<script type="importmap">{json.dumps({"imports": imports})}</script>')

    def open_app(visitor):
        page.goto(url)
        page.evaluate(
            "async (a) => { window.flags = await (await import('/connect.js')).connect(...a) }",
            [server.url, project.public_key, {"targetingKey": visitor, "cart": {"items": 2}}],
        )

    def read():
        return page.evaluate("flags.getStringValue('checkout', 'default')")

    open_app("ann")
    moved = [{"key": "a", "weight": 1}, {"key": "b", "weight": 0}]
    lifecycle.update(experiment, by="tests", variants=moved)
    assert not Exposure.objects.exists()

    assert read() == "b"
    exposure = wait_until(Exposure.objects.first)
    assert (exposure.visitor, exposure.variant, exposure.allocation_id) == ("ann", 1, first.pk)

    open_app("ann")
    assert read() == "b"
    open_app("bob")
    assert read() == "a"
    wait_until(Exposure.objects.filter(visitor="bob", variant=0).exists)
    assert (Exposure.objects.count(), Conflict.objects.count()) == (2, 0)
