import csv
import io


def enrol_and_convert(server, visitors, converting):
    ids = [f"visitor-{number}" for number in range(visitors)]
    assigned = server.api.post("/experiments/hero/assign", json={"visitors": ids})
    chosen = [row["visitor"] for row in assigned.json()["assignments"] if row["variant"] == "b"]
    events = [{"visitor": visitor, "goal": "signup"} for visitor in chosen[:converting]]
    assert server.api.post("/events", json={"events": events}).status_code == 200


def test_a_draft_has_a_report_with_no_data(api):
    api.create()

    report = api.get("experiments/hero/report").json()

    assert [(v["key"], v["visitors"], v["rate"]) for v in report["variants"]] == [
        ("a", 0, None),
        ("b", 0, None),
    ]
    assert report["verdict"]["state"] == "collecting"


def test_refresh_includes_all_that_was_acknowledged(api, server):
    api.create(start=True, mode="thompson")
    enrol_and_convert(server, 2_000, 150)

    assert api.post("experiments/hero/refresh").status_code == 200

    a, b = api.get("experiments/hero/report").json()["variants"]
    assert (a["visitors"] + b["visitors"], a["conversions"], b["conversions"]) == (2_000, 0, 150)
    (allocation,) = api.get("experiments/hero/weights").json()["allocations"]
    assert allocation["weights"]["b"] == b["weight"] > 0.9


def test_raw_rows_are_exported_whatever_the_request_accepts(api):
    api.create(start=True)
    api.post("experiments/hero/assign", {"visitors": ["ann", "bob"]})

    response = api.get("experiments/hero/export/exposures.csv", headers={"Accept": "text/csv"})

    _, *rows = csv.reader(io.StringIO(response.getvalue().decode("utf-8-sig")))
    assert [row[0] for row in rows] == ["ann", "bob"]


def test_an_unknown_export_lists_the_known_ones(api, refusal):
    api.create()

    status, _, message = refusal(api.get("experiments/hero/export/secrets.csv"))

    assert status == 404
    assert "exposures" in message


def test_a_share_link_opens_with_no_sign_in_until_it_is_revoked(api, client):
    api.create(start=True)

    url = api.post("experiments/hero/share").json()["url"]
    assert client.get(url).status_code == 200

    api.delete("experiments/hero/share")
    assert client.get(url).status_code == 404


def test_a_finished_test_continues_as_a_bandit(api, server):
    api.create(start=True, variants=[{"key": "a"}, {"key": "b"}, {"key": "c"}])
    assert api.post("experiments/hero/follow-up").status_code == 409
    enrol_and_convert(server, 300, 3)
    api.post("experiments/hero/finish")
    api.post("experiments/hero/refresh")

    bandit = api.post("experiments/hero/follow-up").json()

    assert (bandit["mode"], bandit["status"]) == ("thompson", "draft")


def test_the_checklist_says_what_is_missing_and_links_to_previews(api):
    api.create(assigned_by="browser", url="https://shop.example/")

    launch = api.get("experiments/hero/checklist").json()

    assert "The tag has not been seen" in [c["title"] for c in launch["checks"] if not c["ok"]]
    assert launch["previews"]["b"].startswith("https://shop.example/")


def test_an_address_is_tested_against_the_rules_that_it_can_settle(api, refusal):
    on_pricing = {"attribute": "url", "operator": "is", "values": ["/pricing"]}
    on_phones = {"attribute": "device", "operator": "is", "values": ["mobile"]}
    api.create(targeting=[on_pricing, on_phones])

    def match(url):
        return api.get(f"experiments/hero/match?url={url}")

    assert match("https://shop.example/pricing").json()["matches"]
    missed = match("https://shop.example/blog").json()
    assert (missed["matches"], [rule["holds"] for rule in missed["rules"]]) == (False, [False])
    assert refusal(match("pricing"))[:2] == (400, "url")


def test_a_goals_events_are_listed_as_they_were_sent(api, server):
    api.create()
    sent = {"visitor": "ann", "goal": "signup", "id": "1", "time": "2024-05-01T09:00:00Z"}
    server.api.post("/events", json={"events": [sent, {"visitor": "ann", "goal": "other"}]})

    (stored,) = api.get("goals/signup/events").json()["results"]

    assert stored == {**sent, "value": None, "refunds": None, "item": None}
