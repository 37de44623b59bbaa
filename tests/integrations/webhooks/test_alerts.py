import pytest
from django.urls import reverse
from django.utils import timezone

from accounts.models import Project, Role
from experiments.analysis.refresh import refresh
from experiments.integrations.notices import alerts, dispatch
from experiments.models import Report
from experiments.models.webhook import Alert
from tests.support.traffic import feed


@pytest.fixture(autouse=True)
def inbox(settings, smtp_server):
    settings.SENDS_MAIL = True
    settings.EMAIL_BACKEND = "django.core.mail.backends.smtp.EmailBackend"
    settings.EMAIL_HOST, settings.EMAIL_PORT = "127.0.0.1", smtp_server.port
    return smtp_server


def send(project):
    dispatch.dispatch()
    Alert.objects.update(due_at=timezone.now())
    alerts.send_due(project.pk)


def fail_a_check(experiment):
    feed(experiment, [2_000, 500], [0, 0])
    refresh(experiment)


def test_each_member_hears_of_a_verdict_once(project, owner, outsider, inbox, make_experiment):
    project.organisation.memberships.create(user=outsider, role=Role.VIEWER)
    experiment = make_experiment(name="</script>\r\nBcc: x@example.com")
    for _ in range(2):
        feed(experiment, [2_000, 2_000], [100, 300])
        refresh(experiment)
        send(project)
    assert sorted(inbox.addresses) == [outsider.email, owner.email]
    message = inbox.message()
    assert message["Subject"] == "[Liftwise] A verdict is in: </script> Bcc: x@example.com"
    assert reverse("alerts", args=[project.pk]) in message.get_content()


def test_a_harmed_guardrail_is_mailed(project, inbox, make_experiment):
    experiment = make_experiment(goals=[{"goal": "purchase", "role": "guardrail"}])
    feed(experiment, [2_000, 2_000], [400, 100], goal="purchase")
    refresh(experiment)
    send(project)
    harm = Report.objects.get().harmed["b"]
    assert sum(harm in inbox.message(n).get_content() for n in range(len(inbox.envelopes))) == 1


def test_a_member_can_turn_alerts_off_and_on(project, signed_in, inbox, make_experiment):
    signed_in.post(reverse("alerts", args=[project.pk]), {})
    fail_a_check(make_experiment("first"))
    send(project)
    signed_in.post(reverse("alerts", args=[project.pk]), {"wanted": "on"})
    fail_a_check(make_experiment("second"))
    send(project)
    assert inbox.message()["Subject"] == "[Liftwise] Needs attention: Second"


def test_the_demo_project_mails_nobody(project, inbox, make_experiment):
    Project.objects.update(is_demo=True)
    fail_a_check(make_experiment())
    send(project)
    assert inbox.addresses == []


@pytest.mark.parametrize("reply", ["451 Later", "hang up"])
def test_a_mail_servers_fault_neither_loses_nor_doubles_one(
    project, owner, inbox, make_experiment, reply
):
    inbox.at_data = lambda address: reply
    make_experiment().notices.create(kind="health_alert", message="A check failed.")
    send(project)
    inbox.at_data = lambda address: None
    send(project)
    assert inbox.addresses == [owner.email]
