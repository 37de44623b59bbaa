from datetime import datetime, timedelta

from django.db import models
from django.utils import timezone

from accounts.models.organisation import Membership, Organisation, Role


def in_a_week() -> datetime:
    return timezone.now() + timedelta(days=7)


class InvitationQuerySet(models.QuerySet["Invitation"]):
    def pending(self) -> "InvitationQuerySet":
        return self.filter(expires_at__gt=timezone.now())


class Invitation(models.Model):
    """An offer of membership. It goes when it is accepted, or when its sender leaves."""

    organisation = models.ForeignKey(Organisation, models.CASCADE, related_name="invitations")
    sender = models.ForeignKey(Membership, models.CASCADE, related_name="invitations")
    email = models.EmailField()
    role = models.CharField(max_length=10, choices=Role)
    digest = models.CharField(max_length=64, unique=True, editable=False)
    # A link that was shown to its sender proves nothing about who reads that mailbox.
    mailed = models.BooleanField(default=False, editable=False)
    expires_at = models.DateTimeField(default=in_a_week)

    objects = InvitationQuerySet.as_manager()

    class Meta:
        constraints = [models.UniqueConstraint("organisation", "email", name="one_invitation")]

    def __str__(self) -> str:
        return f"{self.email} to {self.organisation}"
