from datetime import timedelta

from django.db import models
from django.db.models.functions import Now

HEARTBEAT = "heartbeat"
HEARTBEAT_SECONDS = 30


class Lease(models.Model):
    """A role that one process holds until it stops renewing it, by the database's clock."""

    name = models.CharField(max_length=100, primary_key=True)
    holder = models.CharField(max_length=64)
    expires_at = models.DateTimeField()

    def __str__(self) -> str:
        return self.name

    @classmethod
    def take(cls, name: str, holder: str, seconds: float) -> bool:
        """Take or renew the lease, unless another holds it."""
        terms = {"holder": holder, "expires_at": Now() + timedelta(seconds=seconds)}
        free = models.Q(holder=holder) | models.Q(expires_at__lt=Now())
        if cls.objects.filter(free, name=name).update(**terms):
            return True
        return cls.objects.get_or_create(name=name, defaults=terms)[1]

    @classmethod
    def release(cls, name: str, holder: str) -> None:
        cls.objects.filter(name=name, holder=holder).delete()

    @classmethod
    def beat(cls) -> None:
        """Say that the tasks are running. Most calls only read."""
        fresh = Now() + timedelta(seconds=HEARTBEAT_SECONDS - 5)
        if not cls.objects.filter(name=HEARTBEAT, expires_at__gt=fresh).exists():
            cls.take(HEARTBEAT, "tasks", HEARTBEAT_SECONDS)


def tasks_are_running() -> bool:
    """Whether counting has run lately. If not, reports are late and the last weights stay."""
    return Lease.objects.filter(name=HEARTBEAT, expires_at__gte=Now()).exists()
