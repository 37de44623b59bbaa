import json
from urllib.parse import urlsplit

import pytest

from accounts.models import Membership
from experiments import lifecycle
from experiments.dashboard.editor import tokens

TEXT = [{"type": "text", "selector": "h1", "value": "New"}]
CLICK = {"type": "click", "selector": "#buy"}


@pytest.fixture
def draft(make_experiment):
    return make_experiment(start=False, assigned_by="browser", url="https://shop.example/?a=1")


@pytest.fixture
def token(signed_in, draft):
    opened = urlsplit(signed_in.get(f"/p/{draft.project_id}/experiments/headline/editor/").url)
    assert opened[:4] == ("https", "shop.example", "/", "a=1")
    signed_in.logout()
    return opened.fragment.removeprefix("liftwise-editor=")


@pytest.fixture
def save(client, token):
    def post(action="changes", **body):
        usual = {"variant": "b", "before": [], "changes": TEXT} if action == "changes" else {}
        data = json.dumps({"action": action} | usual | body)
        return client.post(f"/editor/{token}", data, "text/plain")

    return post


@pytest.mark.parametrize("ending", ["removed", "demoted", "deactivated", "expired", "started"])
def test_a_token_ends_at_once(client, owner, draft, token, save, monkeypatch, ending):
    assert "Liftwise editor" in client.get(f"/editor/{token}.js").text
    {
        "removed": Membership.objects.all().delete,
        "demoted": lambda: Membership.objects.update(role="viewer"),
        "deactivated": lambda: type(owner).objects.update(is_active=False),
        "expired": lambda: monkeypatch.setattr(tokens, "MINUTES", -1),
        "started": lambda: lifecycle.start(draft, by="tests"),
    }[ending]()
    assert "Liftwise editor" not in client.get(f"/editor/{token}.js").text
    assert save().status_code in (403, 409)
    assert draft.variants.last().changes == []


def test_a_save_overwrites_nobodys_work_and_may_be_repeated(draft, save):
    assert [save().status_code for _ in range(2)] == [200, 200]
    assert save(changes=[{"type": "hide", "selector": "h1"}]).status_code == 409
    assert save(variant="made-up").status_code == 409
    assert [variant.changes for variant in draft.variants.all()] == [[], TEXT]


def test_a_bad_change_is_refused_with_its_cause(save):
    refusal = save(changes=[{"type": "link", "selector": "a", "value": "javascript:alert(1)"}])
    assert refusal.status_code == 400
    assert "A link is a path" in refusal.json()["errors"][0]["message"]


def test_a_token_redefines_no_goal_that_another_experiment_counts(draft, save, make_experiment):
    make_experiment("running")
    assert save("goal", name="signup", primary=True, trigger=CLICK).status_code == 400
    assert save("goal", name="Clicked Buy", primary=False, trigger=CLICK).status_code == 200
    roles = {use.goal.key: (use.role, use.goal.trigger) for use in draft.goals.all()}
    assert roles == {"signup": ("primary", None), "clicked-buy": ("secondary", CLICK)}
