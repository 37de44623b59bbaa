from django.db import models
from django.utils.crypto import salted_hmac


def hashed_key(key: str, prefix: str, version: int) -> str:
    """Keys name IP addresses and one-time codes, which must not be stored."""
    return salted_hmac(
        "liftwise.cache", f"{prefix}:{version}:{key}", algorithm="sha256"
    ).hexdigest()


class CacheEntry(models.Model):
    """The table of Django's database cache, declared so that migrations make it."""

    cache_key = models.CharField(max_length=255, primary_key=True)
    value = models.TextField()
    expires = models.DateTimeField(db_index=True)

    def __str__(self) -> str:
        return self.cache_key
