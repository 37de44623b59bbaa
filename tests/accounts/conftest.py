import pytest
from django.test import Client

from accounts.models import User
from tests.accounts.helpers import PASSWORD


@pytest.fixture
def mail(settings, mailoutbox):
    """The outbox of an install that has EMAIL_URL set."""
    settings.SENDS_MAIL = True
    settings.ACCOUNT_EMAIL_VERIFICATION = "mandatory"
    settings.ACCOUNT_REAUTHENTICATION_METHODS = ["password", "mfa", "code"]
    return mailoutbox


@pytest.fixture
def ada(db):
    return User.objects.create_user("ada@example.com", PASSWORD)


@pytest.fixture
def join(project):
    """Adds a member to the project's organisation, and gives their membership and client."""

    def add(role, name=None):
        user = User.objects.create_user(f"{name or role}@team.example", PASSWORD)
        client = Client()
        client.force_login(user)
        return project.organisation.memberships.create(user=user, role=role), client

    return add


@pytest.fixture
def operator_client(db):
    client = Client()
    client.force_login(User.objects.create_superuser("operator@example.com", PASSWORD))
    return client
