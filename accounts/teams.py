"""Every change to who is in an organisation. Refusals are ValidationErrors."""

import logging
import secrets

from django.conf import settings
from django.core.exceptions import ValidationError
from django.core.mail import send_mail
from django.db import transaction
from django.template.loader import render_to_string

from accounts import plans
from accounts.links import absolute_url
from accounts.models import ApiKey, Invitation, Membership, Role, User

NEEDS_OWNER = "An organisation needs an owner. Make someone else one first."

logger = logging.getLogger(__name__)


def invite(sender: Membership, email: str, role: str) -> str | None:
    """Mail an invitation. On an install without mail, return its link to be passed on."""
    token = secrets.token_urlsafe(32)
    invitation = _store_invitation(sender, email.lower(), role, token)
    link = absolute_url("accounts:invitation", token)
    if not invitation.mailed:
        return link
    body = render_to_string("accounts/invitation.txt", {"invitation": invitation, "link": link})
    try:
        send_mail("You are invited to Liftwise", body, None, [invitation.email])
    except OSError as error:
        logger.error("An invitation could not be mailed: %s", error)
        withdraw(sender, invitation)
        raise ValidationError("The mail server did not take the invitation. Try again.") from error
    return None


@transaction.atomic
def _store_invitation(sender: Membership, email: str, role: str, token: str) -> Invitation:
    organisation = sender.organisation
    organisation.lock()
    _require_grant(sender, role)
    if organisation.memberships.filter(user__email=email).exists():
        raise ValidationError(f"{email} is already a member.")
    organisation.invitations.filter(email=email).delete()
    plans.require_room(organisation, "seats")
    organisation.record(sender.user.email, f"invited {email} as {role}")
    return organisation.invitations.create(
        sender=sender,
        email=email,
        role=role,
        digest=ApiKey.digest_of(token),
        mailed=settings.SENDS_MAIL,
    )


def find_invitation(token: str) -> Invitation | None:
    return Invitation.objects.pending().filter(digest=ApiKey.digest_of(token)).first()


@transaction.atomic
def withdraw(actor: Membership, invitation: Invitation) -> None:
    _require_grant(actor, invitation.role)
    invitation.delete()
    actor.organisation.record(actor.user.email, f"withdrew the invitation of {invitation.email}")
    plans.enforce(actor.organisation)


@transaction.atomic
def accept(invitation: Invitation, user: User) -> None:
    organisation = invitation.organisation
    organisation.lock()
    if user.email != invitation.email:
        raise ValidationError(f"This invitation is for {invitation.email}.")
    deleted, _ = Invitation.objects.filter(pk=invitation.pk).delete()
    if not deleted:
        raise ValidationError("This invitation was already used or withdrawn.")
    organisation.memberships.get_or_create(user=user, defaults={"role": invitation.role})
    organisation.record(user.email, f"joined as {invitation.role}")


@transaction.atomic
def accept_as_new_user(invitation: Invitation, password: str) -> User:
    invitation.organisation.lock()
    user = User.objects.create_user(invitation.email, password, verified=invitation.mailed)
    accept(invitation, user)
    return user


@transaction.atomic
def change_role(actor: Membership, member: Membership, role: str) -> None:
    actor.organisation.lock()
    _require_grant(actor, member.role)
    _require_grant(actor, role)
    if role == member.role:
        return
    _require_another_owner(member)
    action = f"changed the role of {member.user} from {member.role} to {role}"
    member.role = role
    member.save()
    actor.organisation.record(actor.user.email, action)


@transaction.atomic
def remove(actor: Membership, member: Membership) -> None:
    actor.organisation.lock()
    leaving = actor == member
    if not leaving:
        _require_grant(actor, member.role)
    _require_another_owner(member)
    member.delete()
    actor.organisation.record(actor.user.email, "left" if leaving else f"removed {member.user}")
    plans.enforce(actor.organisation)


def _require_grant(actor: Membership, role: str) -> None:
    if role not in Role.values:
        raise ValidationError(f"Choose a role from {', '.join(Role.values)}.")
    if role not in actor.grantable_roles():
        raise ValidationError(f"Your role cannot give or take the {role} role.")


def is_last_owner(member: Membership) -> bool:
    return list(member.organisation.memberships.filter(role=Role.OWNER)[:2]) == [member]


def _require_another_owner(member: Membership) -> None:
    if is_last_owner(member):
        raise ValidationError(NEEDS_OWNER)
