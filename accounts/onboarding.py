"""How people get their first organisation, and how an install gets its first operator."""

from django.conf import settings
from django.contrib.auth.hashers import UNUSABLE_PASSWORD_PREFIX
from django.contrib.auth.models import update_last_login
from django.contrib.auth.tokens import PasswordResetTokenGenerator
from django.db import transaction
from django.db.models import Q
from django.urls import reverse

from accounts.models import Membership, Organisation, Project, Role, User
from accounts.models.user import PLACEHOLDER_EMAIL


class FirstSignInTokens(PasswordResetTokenGenerator):
    """A token covers the time of the last sign-in, so using it spends it."""

    key_salt = "liftwise.first-sign-in"


@transaction.atomic
def create_workspace(user: User, project_name: str) -> Project:
    """A new organisation that `user` owns, and its first project."""
    organisation = Organisation.objects.create(name=project_name[:100])
    Membership.objects.create(organisation=organisation, user=user, role=Role.OWNER)
    project = Project(organisation=organisation, name=project_name)
    project.full_clean()
    project.save()
    return project


def share_demo() -> None:
    """Let every operator into the demo project's organisation."""
    for project in Project.objects.filter(is_demo=True):
        for operator in User.objects.filter(is_staff=True):
            operator.memberships.get_or_create(
                organisation=project.organisation, defaults={"role": Role.OWNER}
            )


def first_sign_in_link() -> str | None:
    """A one-time link for the first operator, as long as nobody can sign in."""
    has_a_way_in = ~Q(password__startswith=UNUSABLE_PASSWORD_PREFIX)
    if User.objects.filter(has_a_way_in, is_active=True).exists():
        return None
    operator, _ = User.objects.get_or_create(
        email=PLACEHOLDER_EMAIL,
        defaults={"is_staff": True, "is_superuser": True, "password": UNUSABLE_PASSWORD_PREFIX},
    )
    token = FirstSignInTokens().make_token(operator)
    return f"{settings.LIFTWISE_URL}{reverse('accounts:first_sign_in', args=[token])}"


@transaction.atomic
def admit_first_operator(token: str) -> User | None:
    """The first operator, with a project and the demo, if `token` is good."""
    candidates = User.objects.select_for_update().filter(email=PLACEHOLDER_EMAIL, is_active=True)
    operator = candidates.first()
    if operator is None or not FirstSignInTokens().check_token(operator, token):
        return None
    update_last_login(User, operator)
    if not operator.projects().filter(is_demo=False).exists():
        create_workspace(operator, "My site")
    share_demo()
    return operator
