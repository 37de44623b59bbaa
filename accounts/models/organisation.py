from typing import Any

from django.db import models
from django.utils import timezone


class Role(models.TextChoices):
    """Highest first. Each role may do all that those below it may."""

    OWNER = "owner"
    ADMIN = "admin"
    EDITOR = "editor"
    VIEWER = "viewer"


class Organisation(models.Model):
    name = models.CharField(max_length=100)
    plan = models.ForeignKey(
        "accounts.Plan", models.PROTECT, null=True, blank=True, help_text="Empty means no limits."
    )
    trial_ends_at = models.DateTimeField(
        null=True, blank=True, help_text="Clear this when the organisation becomes a customer."
    )
    monthly_visitors = models.PositiveBigIntegerField(
        "visitors this month", default=0, editable=False
    )
    created_at = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return self.name

    def record(self, actor: str, action: str) -> None:
        """Log a change that belongs to no one project."""
        self.audit_entries.create(actor=actor, action=action)

    def lock(self) -> None:
        """Within a transaction, wait for others who are changing the team or its projects."""
        Organisation.objects.select_for_update(no_key=True).get(pk=self.pk)

    @property
    def trial_is_over(self) -> bool:
        return self.trial_ends_at is not None and self.trial_ends_at <= timezone.now()


class Membership(models.Model):
    organisation = models.ForeignKey(Organisation, models.CASCADE, related_name="memberships")
    user = models.ForeignKey("accounts.User", models.CASCADE, related_name="memberships")
    role = models.CharField(max_length=10, choices=Role)

    class Meta:
        constraints = [models.UniqueConstraint("organisation", "user", name="one_membership")]

    def __str__(self) -> str:
        return f"{self.user} in {self.organisation}"

    def save(self, **options: Any) -> None:
        super().save(**options)
        # Or a demoted member could come back through an invitation to a second address.
        self.invitations.exclude(role__in=self.grantable_roles()).delete()

    def has_role(self, role: str) -> bool:
        return Role.values.index(self.role) <= Role.values.index(role)

    def grantable_roles(self) -> list[str]:
        """The roles that this member may give to someone, or take from them."""
        return [role for role in Role.values if self.can_manage and self.has_role(role)]

    @property
    def can_edit(self) -> bool:
        return self.has_role(Role.EDITOR)

    @property
    def can_manage(self) -> bool:
        return self.has_role(Role.ADMIN)

    @property
    def is_owner(self) -> bool:
        return self.has_role(Role.OWNER)
