from experiments.models import Exposure


def visitors_by_variant(api):
    report = api.post("experiments/hero/refresh").json()
    return {v["key"]: (v["visitors"], v["conversions"]) for v in report["variants"]}


def test_an_app_needs_only_the_public_key(api, server, project):
    api.create(start=True, assigned_by="app")
    public = {"Authorization": f"Bearer {project.public_key}"}

    asked = {"experiment": "hero", "visitor": "phone"}
    variant = server.api.post("/decide", json=asked, headers=public).json()["variant"]
    server.api.post("/identify", json={"visitor": "phone", "user": "ann"}, headers=public)
    event = {"visitor": "ann", "goal": "signup"}
    server.api.post("/events", json={"events": [event]}, headers=public)

    assert visitors_by_variant(api)[variant] == (1, 1)
    assert server.api.get("/experiments/hero/report", headers=public).status_code == 401


def test_a_senders_exposure_counts_under_the_weights_that_it_read(api, server, refusal):
    api.create(start=True, assigned_by="external")
    (read,) = api.get("experiments/hero/weights").json()["allocations"]
    api.patch("experiments/hero", {"variants": [{"key": "b", "weight": 0}]})
    (newer,) = api.get("experiments/hero/weights").json()["allocations"]

    def report(allocation):
        sent = {"experiment": "hero", "visitor": "ann", "variant": "b", "allocation": allocation}
        return server.api.post("/exposures", json={"exposures": [sent]})

    assert refusal(report(newer["id"]))[:2] == (400, "exposures[0].variant")
    assert report(read["id"]).status_code == 200
    assert Exposure.objects.get().allocation_id == read["id"]
    assert visitors_by_variant(api) == {"a": (0, 0), "b": (1, 0)}
