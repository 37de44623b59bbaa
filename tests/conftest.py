import os

import pytest
from hypothesis import HealthCheck
from hypothesis import settings as hypothesis_settings

from accounts.models import ApiKey, User
from accounts.onboarding import create_workspace
from experiments import lifecycle
from tests.support.install import EMAIL, PASSWORD

pytest_plugins = ["tests.support.reports", "tests.support.browser", "tests.support.server"]

# Playwright keeps an event loop running, which Django would take for async code.
os.environ["DJANGO_ALLOW_ASYNC_UNSAFE"] = "1"

hypothesis_settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
hypothesis_settings.load_profile("seeded")


@pytest.fixture
def owner(db):
    return User.objects.create_user(EMAIL, PASSWORD)


@pytest.fixture
def project(owner):
    return create_workspace(owner, "Shop")


@pytest.fixture
def secret_key(project):
    return ApiKey.issue(project, "Tests")


@pytest.fixture
def outsider(db):
    return User.objects.create_user("outsider@example.com", PASSWORD)


@pytest.fixture
def other_project(outsider):
    return create_workspace(outsider, "Rival")


@pytest.fixture
def signed_in(client, owner, project):
    client.force_login(owner)
    return client


@pytest.fixture
def make_experiment(project):
    """A running experiment with variants a and b and the goal signup, unless told otherwise.

    Takes the arguments of `lifecycle.create`. A variant may be given as its key alone.
    """

    def make(key="headline", variants=("a", "b"), *, start=True, project=project, **fields):
        variants = [{"key": v} if isinstance(v, str) else v for v in variants]
        fields = {"name": key.capitalize(), "goal": "signup"} | fields
        for use in fields.get("goals", ()):
            project.goals.get_or_create(key=use["goal"])
        experiment = lifecycle.create(project, by="tests", key=key, variants=variants, **fields)
        if start:
            lifecycle.start(experiment, by="tests")
        return experiment

    return make
