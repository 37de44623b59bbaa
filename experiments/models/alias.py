from django.db import models

from experiments.models.fields import MAX_ID_LENGTH, raw_key


class Alias(models.Model):
    """Links an id to a user's. An id has one link at most, so no computer can merge two users."""

    project = raw_key("accounts.Project")
    visitor = models.CharField(max_length=MAX_ID_LENGTH)
    user = models.CharField(max_length=MAX_ID_LENGTH)
    root = models.CharField(max_length=MAX_ID_LENGTH)  # Where the chain of links ends.
    time = models.BigIntegerField()

    class Meta:
        verbose_name_plural = "aliases"
        constraints = [models.UniqueConstraint(fields=["project", "visitor"], name="one_link")]
        indexes = [models.Index(fields=["project", "root"], name="aliases_of_root")]

    def __str__(self) -> str:
        return f"{self.visitor} is {self.user}"
