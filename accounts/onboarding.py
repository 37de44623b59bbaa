"""How people get their first organisation, and how an install gets its first operator."""

from allauth.account.utils import has_verified_email
from django.conf import settings
from django.contrib.auth.hashers import UNUSABLE_PASSWORD_PREFIX
from django.contrib.auth.models import update_last_login
from django.contrib.auth.tokens import PasswordResetTokenGenerator
from django.core.exceptions import ValidationError
from django.db import transaction

from accounts import plans
from accounts.links import absolute_url
from accounts.models import AuditEntry, Membership, Organisation, Project, Role, User
from accounts.models.user import PLACEHOLDER_EMAIL


class FirstSignInTokens(PasswordResetTokenGenerator):
    """A token covers the time of the last sign-in, so using it spends it."""

    key_salt = "liftwise.first-sign-in"


@transaction.atomic
def create_workspace(user: User, project_name: str) -> Project:
    """A new organisation with no limits that `user` owns, and its first project."""
    return add_project(
        _found(user, Organisation(name=project_name[:100])), Project(name=project_name)
    )


def may_start_organisation(user: User) -> bool:
    """One each where sign-up is open, so that a trial cannot be renewed at will."""
    owns_one = user.memberships.filter(role=Role.OWNER).exists()
    return user.is_staff or (settings.ACCOUNT_SIGNUP_ENABLED and not owns_one)


@transaction.atomic
def start_organisation(user: User, name: str, project: Project) -> Project:
    """A workspace that someone sets up for themselves: on trial, if the operator offers one."""
    User.objects.select_for_update().get(pk=user.pk)
    if not may_start_organisation(user):
        raise ValidationError("You cannot start another organisation.")
    organisation = Organisation(name=name) if user.is_staff else plans.on_trial(name)
    return add_project(_found(user, organisation), project)


@transaction.atomic
def add_project(member: Membership, project: Project) -> Project:
    project.organisation = member.organisation
    project.organisation.lock()
    plans.require_room(project.organisation, "projects")
    project.enrolling = plans.why_not_enrolling(project.organisation) is None
    project.full_clean()
    project.save()
    AuditEntry.record(project, member.user.email, f"created the project {project}")
    return project


def _found(user: User, organisation: Organisation) -> Membership:
    organisation.save()
    return organisation.memberships.create(user=user, role=Role.OWNER)


def share_demo() -> None:
    """Let every operator into the demo project's organisation."""
    for project in Project.objects.filter(is_demo=True):
        for operator in User.objects.filter(is_staff=True):
            operator.memberships.get_or_create(
                organisation=project.organisation, defaults={"role": Role.OWNER}
            )


def anyone_can_sign_in() -> bool:
    return User.objects.filter(is_active=True).exclude(email=PLACEHOLDER_EMAIL).exists()


def first_sign_in_link() -> str | None:
    """A one-time link for the first operator, as long as nobody can sign in."""
    if anyone_can_sign_in():
        return None
    operator, _ = User.objects.get_or_create(
        email=PLACEHOLDER_EMAIL,
        defaults={"is_staff": True, "is_superuser": True, "password": UNUSABLE_PASSWORD_PREFIX},
    )
    token = FirstSignInTokens().make_token(operator)
    return absolute_url("accounts:first_sign_in", token)


@transaction.atomic
def admit_first_operator(token: str) -> User | None:
    """The first operator, with a project and the demo, if `token` is good."""
    candidates = User.objects.select_for_update().filter(email=PLACEHOLDER_EMAIL, is_active=True)
    operator = candidates.first()
    if operator is None or not FirstSignInTokens().check_token(operator, token):
        return None
    update_last_login(User, operator)
    _furnish(operator)
    return operator


@transaction.atomic
def name_first_operator(operator: User, password: str) -> None:
    """Store the address and password that the first operator chose."""
    operator.set_password(password)
    operator.save()
    operator.record_email(verified=True)
    AuditEntry.objects.filter(actor=PLACEHOLDER_EMAIL).update(actor=operator.email)


@transaction.atomic
def make_operator(email: str) -> User:
    """Promote or create this user. A new one inherits what an unnamed first operator made."""
    operator = User.objects.filter(email=email).first()
    if operator is None:
        operator = User.objects.filter(email=PLACEHOLDER_EMAIL).first() or User()
        operator.email = email
    if not (operator.pk and has_verified_email(operator, email)):
        operator.set_unusable_password()  # Whoever chose it never proved the address theirs.
    operator.is_staff = operator.is_superuser = operator.is_active = True
    operator.full_clean()
    operator.save()
    operator.record_email(verified=True)
    _furnish(operator)
    return operator


def _furnish(operator: User) -> None:
    if not operator.projects().filter(is_demo=False).exists():
        create_workspace(operator, "My site")
    share_demo()
