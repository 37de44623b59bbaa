import hashlib
import secrets

from django.db import models, transaction

from accounts.models.project import Project


class ApiKey(models.Model):
    """A secret key. Only its digest is stored."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="keys")
    name = models.CharField(max_length=100)
    prefix = models.CharField(max_length=12, editable=False)
    digest = models.CharField(max_length=64, unique=True, editable=False)
    can_write = models.BooleanField(default=True)
    created_at = models.DateTimeField(auto_now_add=True)
    revoked_at = models.DateTimeField(null=True, blank=True)

    def __str__(self) -> str:
        return f"{self.name} ({self.prefix}…)"

    @staticmethod
    def digest_of(secret: str) -> str:
        return hashlib.sha256(secret.encode()).hexdigest()

    @classmethod
    @transaction.atomic
    def issue(cls, project: Project, name: str, *, can_write: bool = True) -> str:
        """Store a new key and return its secret, which cannot be read again."""
        secret = f"sk_{secrets.token_hex(24)}"
        cls.objects.create(
            project=project,
            name=name,
            prefix=secret[:9],
            digest=cls.digest_of(secret),
            can_write=can_write,
        )
        project.touch()
        return secret
