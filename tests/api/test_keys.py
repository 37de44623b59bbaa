import pytest

from accounts.models import ApiKey


@pytest.mark.parametrize("header", ["", "Bearer", "Basic abc", "Bearer sk_wrong", "Bearer é"])
def test_a_missing_or_wrong_key_is_refused(db, client, refusal, header):
    response = client.get("/api/v1/experiments", headers={"Authorization": header})

    assert refusal(response)[:2] == (401, "authorization")
    assert response["WWW-Authenticate"] == "Bearer"


def test_the_public_key_reads_nothing(api_with, project, refusal):
    status, _, message = refusal(api_with(project.public_key).get("experiments"))

    assert status == 401
    assert "secret key" in message


def test_a_session_is_no_key(signed_in):
    assert signed_in.get("/api/v1/experiments").status_code == 401


def test_a_revoked_key_stops_at_once(api, project):
    assert api.get("goals").status_code == 200
    project.keys.get().revoke("a test")

    assert api.get("goals").status_code == 401


def test_a_read_only_key_reads_and_cannot_write(api, api_with, project, refusal):
    api.create()
    reader = api_with(ApiKey.issue(project, "Reports", can_write=False))

    assert reader.get("experiments/hero").status_code == 200
    for response in (
        reader.post("experiments/hero/start"),
        reader.patch("experiments/hero", {"name": "Mine"}),
        reader.delete("experiments/hero"),
    ):
        assert refusal(response) == (403, "authorization", "This key is read-only.")


def test_another_tenants_objects_are_not_found(api, api_with, other_project):
    api.create()
    stranger = api_with(ApiKey.issue(other_project, "Theirs"))

    assert stranger.get("experiments").json()["results"] == []
    assert stranger.get("experiments/hero").status_code == 404
    assert stranger.post("experiments/hero/start").status_code == 404
    assert stranger.patch("goals/signup", {"name": "Mine"}).status_code == 404
