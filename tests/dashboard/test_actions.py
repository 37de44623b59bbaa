import pytest
from django.urls import reverse

from experiments import lifecycle
from experiments.analysis.refresh import refresh
from tests.support.pages import refusal, submit, url_of
from tests.support.traffic import feed, track


@pytest.fixture
def press(signed_in):
    def post(action, experiment):
        return signed_in.post(url_of(f"experiment-{action}", experiment), follow=True)

    return post


def test_an_experiment_starts_pauses_resumes_and_rolls_out(signed_in, press, make_experiment):
    experiment = make_experiment(start=False)
    for action, status in (("start", "running"), ("pause", "paused"), ("resume", "running")):
        assert press(action, experiment).context["experiment"].status == status
    submit(signed_in, url_of("experiment-finish", experiment), rollout="b", decision="Bolder.")
    experiment.refresh_from_db()
    assert (experiment.status, experiment.rollout.key) == ("finished", "b")
    assert experiment.decision == "Bolder."


def test_finishing_with_no_winner_asks_for_a_choice(signed_in, make_experiment):
    response = submit(signed_in, url_of("experiment-finish", make_experiment()))
    assert "Choose what everyone should see" in refusal(response, "rollout")


@pytest.mark.parametrize(("visitors", "effect"), [(50, "no verdict"), (100, "judges the test now")])
def test_finishing_a_classical_test_says_what_it_does(signed_in, make_experiment, visitors, effect):
    experiment = make_experiment(planned_visitors=200)
    feed(experiment, [visitors] * 2, [5, 5])
    assert effect in signed_in.get(url_of("experiment-finish", experiment)).text


def test_a_harmed_guardrail_blocks_the_rollout_until_overridden(
    signed_in, make_experiment, project
):
    lifecycle.save_goal(project, by="", key="quit", lower_is_better=True)
    experiment = make_experiment(goals=[{"goal": "quit", "role": "guardrail"}])
    control, rival = feed(experiment, [1_000, 1_000], [50, 150])
    track(project, control[:20] + rival[:150], "quit")
    refresh(experiment)
    url = url_of("experiment-finish", experiment)
    assert signed_in.get(url).context["form"]["rollout"].value() is None
    response = submit(signed_in, url, rollout="b", decision="Worth it.")
    assert "guardrail blocks" in refusal(response)
    assert "Worth it." in response.text
    assert project.experiments.get().status == "running"
    submit(signed_in, url, rollout="b", override="on")
    assert project.experiments.get().rollout.key == "b"


def test_a_step_that_the_state_forbids_says_why(press, make_experiment):
    make_experiment("first", group="checkout", group_share=0.8)
    assert "has room for 20%" in press("start", make_experiment(start=False, group="checkout")).text
    assert "Only a draft can be deleted" in press("delete", make_experiment("live")).text


def test_a_duplicate_is_a_draft_that_can_be_deleted(press, make_experiment, project):
    copy = press("duplicate", make_experiment()).context["experiment"]
    assert (copy.key, copy.status) == ("headline-2", "draft")
    press("delete", copy)
    assert project.experiments.get().key == "headline"


def test_a_finished_test_continues_as_a_bandit(press, make_experiment):
    experiment = make_experiment()
    feed(experiment, [300, 300], [15, 17])
    lifecycle.finish(experiment, by="")
    assert press("follow-up", experiment).context["experiment"].is_bandit


def test_a_share_link_works_until_it_is_revoked(press, make_experiment, client):
    experiment = make_experiment()
    link = press("share", experiment).context["link"]
    stranger = type(client)()
    assert stranger.get(link).status_code == 200
    press("unshare", experiment)
    assert stranger.get(link).status_code == 404


def test_a_viewer_reads_but_is_offered_no_change(signed_in, owner, make_experiment):
    experiment = make_experiment()
    token = lifecycle.share(experiment, by="")
    owner.memberships.update(role="viewer")
    page = signed_in.get(url_of("experiment-notes", experiment)).text
    assert "Hypothesis" in page
    assert not any(offer in page for offer in (token, "Pause", ">Save<"))
    assert signed_in.post(url_of("experiment-notes", experiment)).status_code == 403


def test_a_holdout_starts_once_and_finishes_with_no_rollout(signed_in, project):
    lifecycle.save_goal(project, by="", key="order")
    url = reverse("holdout", args=[project.pk])
    submit(signed_in, url, goal="order", share=10)
    holdout = project.experiments.get(is_holdout=True)
    assert "10% of visitors held out" in signed_in.get(url).text
    assert "already has a holdout" in refusal(submit(signed_in, url, goal="order"))
    submit(signed_in, url_of("experiment-finish", holdout))
    assert project.experiments.get().status == "finished"


@pytest.mark.parametrize("path", ["experiments/a%00/notes/", "goals/a%00/", "goals/none/"])
def test_an_unknown_key_is_not_found(signed_in, project, path):
    assert signed_in.get(f"/p/{project.pk}/{path}").status_code == 404


def test_a_tab_that_an_experiment_lacks_leads_to_its_first(signed_in, make_experiment):
    running = make_experiment()
    assert signed_in.get(url_of("experiment-launch", running)).url == url_of("experiment", running)


def test_a_ranking_has_every_tab_but_variants(signed_in, make_experiment):
    ranking = make_experiment(mode="ranking", variants=(), start=False)
    tabs = signed_in.get(url_of("experiment-launch", ranking)).context["tabs"]
    assert "Variants" not in [tab.label for tab in tabs]
    assert {signed_in.get(tab.url).status_code for tab in tabs} == {200}
    assert submit(signed_in, url_of("experiment-edit", ranking), name="Shelf").status_code == 302
    assert submit(signed_in, url_of("experiment-goals", ranking)).status_code == 302
