import pytest
from django.contrib.sessions.models import Session
from django.urls import reverse

from accounts.models import ApiKey, AuditEntry, Project


def test_a_secret_is_shown_once_and_stored_nowhere(signed_in, project):
    url = reverse("accounts:keys", args=[project.pk])
    page = signed_in.post(url, {"name": "Reports", "access": "read"})
    secret = page.context["secret"]
    assert secret in page.text
    assert "no-store" in page["Cache-Control"]
    assert secret not in signed_in.get(url).text
    sessions = [session.get_decoded() for session in Session.objects.all()]
    assert secret not in f"{[*ApiKey.objects.values(), *AuditEntry.objects.values(), *sessions]}"
    assert not ApiKey.objects.get(digest=ApiKey.digest_of(secret)).can_write


@pytest.mark.parametrize("step", ["rotate_key", "revoke_key"])
def test_an_old_key_stops_at_once_in_another_process(server, signed_in, project, secret_key, step):
    def answers(secret):
        headers = {"Authorization": f"Bearer {secret}"}
        link = {"visitor": "v", "user": "u"}
        return [
            server.api.get("/experiments", headers=headers).status_code,
            server.api.post("/identify", json=link, headers=headers).status_code,
        ]

    assert answers(secret_key) == [200, 200]
    key = project.keys.get(digest=ApiKey.digest_of(secret_key))
    page = signed_in.post(reverse(f"accounts:{step}", args=[project.pk, key.pk]))
    assert answers(secret_key) == [401, 401]
    if step == "rotate_key":
        assert answers(page.context["secret"]) == [200, 200]


def test_reloading_after_a_rotation_makes_no_further_key(signed_in, project, secret_key):
    url = reverse("accounts:rotate_key", args=[project.pk, project.keys.get().pk])
    signed_in.post(url)
    signed_in.post(url)
    assert project.keys.filter(revoked_at=None).count() == 1


def test_an_old_public_key_stops_at_once_in_another_process(server, signed_in, project):
    def answers(key):
        link, headers = {"visitor": "v", "user": "u"}, {"Authorization": f"Bearer {key}"}
        return [
            server.http.get(f"/s/{key}.js").status_code,
            server.http.post(f"/c/{key}", json={"rows": []}).status_code,
            server.api.post("/identify", json=link, headers=headers).status_code,
        ]

    for _ in range(2):
        old = Project.objects.get().public_key
        assert answers(old) == [200, 200, 200]
        signed_in.post(reverse("accounts:rotate_public_key", args=[project.pk]))
        assert answers(old) == [404, 401, 401]
    assert answers(Project.objects.get().public_key) == [200, 200, 200]
    assert AuditEntry.objects.last().action == "rotated the public key"
