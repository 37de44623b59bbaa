import hashlib
import secrets

from django.db import models, transaction
from django.utils import timezone

from accounts.models.audit import AuditEntry
from accounts.models.project import Project


class ApiKey(models.Model):
    """A secret key. Only its digest is stored."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="keys")
    name = models.CharField(max_length=100)
    prefix = models.CharField(max_length=12, editable=False)
    digest = models.CharField(max_length=64, unique=True, editable=False)
    can_write = models.BooleanField(default=True)
    created_by = models.CharField(max_length=254, blank=True, editable=False)
    created_at = models.DateTimeField(auto_now_add=True)
    revoked_at = models.DateTimeField(null=True, blank=True)

    class Meta:
        verbose_name = "secret key"

    def __str__(self) -> str:
        return f"{self.name} ({self.prefix}…)"

    @staticmethod
    def digest_of(secret: str) -> str:
        return hashlib.sha256(secret.encode()).hexdigest()

    @classmethod
    @transaction.atomic
    def issue(cls, project: Project, name: str, *, can_write: bool = True, actor: str = "") -> str:
        """Store a new key and return its secret, which cannot be read again."""
        secret = f"sk_{secrets.token_hex(24)}"
        key = cls.objects.create(
            project=project,
            name=name,
            prefix=secret[:9],
            digest=cls.digest_of(secret),
            can_write=can_write,
            created_by=actor,
        )
        if actor:
            AuditEntry.record(project, actor, f"created the secret key {key}")
        project.touch()
        return secret

    @transaction.atomic
    def revoke(self, actor: str) -> None:
        if ApiKey.objects.filter(pk=self.pk, revoked_at=None).update(revoked_at=timezone.now()):
            AuditEntry.record(self.project, actor, f"revoked the secret key {self}")
            self.project.touch()

    @transaction.atomic
    def rotate(self, actor: str) -> str:
        """Revoke this key and return the secret of a like one."""
        self.revoke(actor)
        return ApiKey.issue(self.project, self.name, can_write=self.can_write, actor=actor)
