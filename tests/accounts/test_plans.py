from datetime import timedelta

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse
from django.utils import timezone

from accounts import plans, teams
from accounts.models import Invitation, Organisation, Plan, Project, User
from accounts.onboarding import create_workspace
from experiments import lifecycle
from experiments.analysis.refresh import refresh
from experiments.delivery import config
from experiments.delivery.ranking import Rank, rank
from experiments.lifecycle.items import create_ranking
from experiments.models import Count, Exposure
from experiments.models.fields import now_micros
from experiments.models.ranking import Impression
from experiments.usage import enforce_plans
from tests.support.traffic import expose

NEW = {"name": "Blog", "time_zone": "UTC", "currency": "USD", "requires_consent": "False"}


def put_on(project, **limits):
    plan = Plan.objects.create(name="Small", **limits)
    Organisation.objects.filter(projects=project).update(plan=plan)
    project.refresh_from_db()
    return plan


def enrolling(project):
    enforce_plans()
    return Project.objects.get(pk=project.pk).enrolling


def test_signing_up_starts_one_trial_of_fourteen_days(client, ada, settings):
    settings.ACCOUNT_SIGNUP_ENABLED = True
    plan = Plan.objects.create(name="Trial", for_trials=True)
    client.force_login(ada)
    for _ in range(2):
        client.post(reverse("accounts:start"), NEW | {"organisation_name": "Acme"})
    organisation = Organisation.objects.get()
    assert organisation.plan == plan
    assert round((organisation.trial_ends_at - timezone.now()) / timedelta(hours=1)) == 14 * 24


def test_with_no_plan_defined_there_is_no_trial_and_no_limit(db):
    organisation = plans.on_trial("Acme")
    organisation.monthly_visitors = 10**12
    assert (organisation.trial_ends_at, plans.why_not_enrolling(organisation)) == (None, None)


def test_the_end_of_a_trial_stops_enrolment_there_alone(signed_in, project, other_project):
    Organisation.objects.filter(projects=project).update(trial_ends_at=timezone.now())
    assert (enrolling(project), enrolling(other_project)) == (False, True)
    assert "Your trial has ended" in signed_in.get(reverse("experiments", args=[project.pk])).text
    signed_in.post(reverse("accounts:new_project", args=[project.organisation_id]), NEW)
    assert not Project.objects.get(name="Blog").enrolling


def test_a_full_plan_takes_no_further_project(signed_in, project):
    put_on(project, projects=1)
    page = signed_in.post(reverse("accounts:new_project", args=[project.organisation_id]), NEW)
    assert "limit of projects is 1" in page.text
    assert project.organisation.projects.count() == 1
    assert enrolling(project)


def test_an_open_invitation_holds_a_seat(signed_in, owner, project):
    put_on(project, seats=2)
    url, data = reverse("accounts:team", args=[project.pk]), {"email": "b@b.co", "role": "viewer"}
    teams.invite(owner.memberships.get(), "a@b.co", "viewer")
    assert "limit of seats is 2" in signed_in.post(url, data).text
    Invitation.objects.update(expires_at=timezone.now())
    assert signed_in.post(url, data).context["link"]


def test_too_many_seats_stop_enrolment_until_one_is_freed(operator_client, owner, project, join):
    member, _ = join("viewer")
    plan = put_on(project)
    operator_client.post(f"/admin/accounts/plan/{plan.pk}/change/", {"name": "Small", "seats": 1})
    assert not Project.objects.get().enrolling
    teams.remove(owner.memberships.get(), member)
    assert Project.objects.get().enrolling


def test_past_the_visitors_limit_only_enrolment_stops(server, signed_in, project, make_experiment):
    path = f"/experiments/{make_experiment(key='hero').key}"

    def decide(visitor):
        ask = {"experiment": "hero", "visitor": visitor}
        return server.api.post("/decide", json=ask).json()

    put_on(project, monthly_visitors=10)
    first = [decide(f"v{n}") for n in range(10)]
    server.api.post(f"{path}/refresh")
    assert not enrolling(project)
    assert "10 of your plan" in signed_in.get(reverse("accounts:usage", args=[project.pk])).text

    assert not decide("newcomer")["enrolled"]
    assert [decide(f"v{n}") for n in range(10)] == first
    server.api.post("/events", json={"events": [{"visitor": "v0", "goal": "signup"}]})
    server.api.post(f"{path}/refresh")
    variants = server.api.get(f"{path}/report").json()["variants"]
    assert [sum(v[total] for v in variants) for total in ("visitors", "conversions")] == [10, 1]

    Plan.objects.update(monthly_visitors=11)
    assert enrolling(project)
    assert decide("newcomer")["enrolled"]


@pytest.mark.parametrize(("days_into_month", "expected"), [(-1, True), (0, False)])
def test_visitors_count_in_their_own_month(project, make_experiment, days_into_month, expected):
    experiment = make_experiment()
    put_on(project, monthly_visitors=10)
    day = int(timezone.now().replace(day=1).timestamp()) // 86_400 + days_into_month
    period = {"experiment": experiment, "allocation": experiment.allocations.get(), "day": day}
    for segment in ("", "device=mobile"):
        Count.objects.create(**period, segment=segment, variant=0, visitors=10)
    assert enrolling(project) == expected
    assert Organisation.objects.get().monthly_visitors == (0 if expected else 10)


def test_a_ranking_s_visitors_count_once_each(project):
    ranking = create_ranking(
        project, by="tests", key="r", name="R", goal="click", items={"a": None}
    )
    for visitor, time in [("v", now_micros()), ("v", now_micros()), ("last-month", 0)]:
        Impression.objects.create(project=project, experiment=ranking, visitor=visitor, time=time)
    put_on(project, monthly_visitors=2)
    assert enrolling(project)
    assert Organisation.objects.get().monthly_visitors == 1


def test_a_ranking_s_rows_are_read_again_only_when_the_limit_is_in_reach(project):
    ranking = create_ranking(project, by="tests", key="r", name="R", goal="g", items={"a": None})
    lifecycle.start(ranking, by="tests")
    put_on(project, monthly_visitors=4)

    def after_lists_for(visitors):
        loaded = config.load(project.pk)
        rank(loaded, loaded.experiments["r"], [Rank(visitor, 1) for visitor in visitors])
        refresh(ranking)
        with CaptureQueriesContext(connection) as queries:
            goes_on = enrolling(project)
        return goes_on, any(Impression._meta.db_table in query["sql"] for query in queries)

    assert after_lists_for("a") == (True, True)
    assert after_lists_for("ab") == (True, False)
    assert after_lists_for("b") == (True, True)
    assert after_lists_for("cd") == (False, True)
    assert after_lists_for("abcd") == (False, False)


def test_past_a_limit_a_reported_exposure_enrols_nobody(server, project, make_experiment):
    allocation = make_experiment(assigned_by="external").allocations.get().pk
    Organisation.objects.update(trial_ends_at=timezone.now())
    assert not enrolling(project)
    row = {"experiment": "headline", "visitor": "v", "variant": "b", "allocation": allocation}
    assert server.api.post("/exposures", json={"exposures": [row]}).status_code == 200
    assert not Exposure.objects.exists()


def test_a_holdout_uses_none_of_the_plan(project, make_experiment):
    holdout = lifecycle.start_holdout(project, by="tests", share=0.1, goal="signup")
    for experiment in (holdout, make_experiment()):
        expose(experiment, ["v", "w"], 1)
        refresh(experiment)
    enforce_plans()
    assert Organisation.objects.get().monthly_visitors == 2


def test_more_organisations_take_no_more_queries(project, make_experiment):
    def queries():
        enforce_plans()
        with CaptureQueriesContext(connection) as made:
            enforce_plans()
        return len(made)

    plan = put_on(project, monthly_visitors=100, seats=5, projects=5)
    expose(make_experiment(), ["ann"])
    alone = queries()
    for number in range(3):
        owner = User.objects.create_user(f"{number}@example.com")
        create_workspace(owner, f"Shop {number}")
    Organisation.objects.update(plan=plan)
    assert queries() == alone
