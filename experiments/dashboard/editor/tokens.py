"""A token lets one member edit one draft for a short time, from a page that has no session."""

from typing import NamedTuple

from django.core import signing

from accounts.models import Membership
from experiments.delivery.refusal import Refusal
from experiments.models import Experiment

MINUTES = 60
_SALT = "liftwise.editor"


class Grant(NamedTuple):
    membership: Membership
    experiment: Experiment
    position: int  # Of the variant to open at.

    @property
    def by(self) -> str:
        return self.membership.user.email


def issue(grant: Grant) -> str:
    return signing.dumps([grant.membership.pk, grant.experiment.pk, grant.position], salt=_SALT)


def redeem(token: str) -> Grant:
    """Checked on every request, so that removing or demoting the member ends it at once."""
    ended = Refusal(403, None, "This editor link has ended. Open the editor again from Liftwise.")
    try:
        member_id, experiment_id, position = signing.loads(token, salt=_SALT, max_age=MINUTES * 60)
    except signing.BadSignature:
        raise ended from None
    membership = Membership.objects.filter(pk=member_id, user__is_active=True).first()
    if membership is None or not membership.can_edit:
        raise ended
    own = Experiment.objects.filter(project__organisation=membership.organisation_id)
    if (experiment := own.filter(pk=experiment_id).first()) is None:
        raise ended
    if not experiment.is_draft:
        raise Refusal(409, None, "The experiment has started. Duplicate it to change its variants.")
    return Grant(membership, experiment, position)
