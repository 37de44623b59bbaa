from tests.support.guides import examples, run


def totals(server, key):
    report = server.api.post(f"/experiments/{key}/refresh").json()
    return [sum(v[name] for v in report["variants"]) for name in ("visitors", "conversions")]


def test_the_guide_for_integrators_runs(server, secret_key):
    for language in ("sh", "python", "js"):
        run(examples("integrators.md", language), language, server.url, secret_key)

    assert totals(server, "checkout") == [3, 3]
    assert totals(server, "subject") == [5, 0]


def test_the_guide_to_ranking_runs(server, secret_key):
    function = examples("integrators.md", "sh")[0].partition("\n\n")[0]

    run([function, *examples("ranking.md", "sh")], "sh", server.url, secret_key)

    report = server.api.post("/experiments/top/refresh").json()
    assert {item["key"]: item["conversions"] for item in report["items"]} == {
        "mug": 1,
        "teapot": 0,
        "bowl": 0,
    }
