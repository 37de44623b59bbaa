from collections.abc import Collection
from typing import NamedTuple

from django.db import models

from experiments.models import sql
from experiments.models.fields import MAX_ID_LENGTH, raw_key


class Link(NamedTuple):
    user: str
    root: str
    time: int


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

    @classmethod
    def around(cls, project_id: int, ids: Collection[str]) -> dict[str, Link]:
        """Every link of the visitors that `ids` belong to, by the id that it starts from."""
        ours = f"project_id = {project_id:d}"
        root = f"SELECT root FROM {cls._meta.db_table} WHERE {ours} AND visitor = k.value"
        where = f"t.{ours} AND t.root = COALESCE(({root}), k.value)"
        rows = sql.lookup(cls, 't.visitor, t."user", t.root, t.time', where, ids)
        return {visitor: Link(*link) for visitor, *link in rows}

    @classmethod
    def roots(cls, project_id: int, ids: Collection[str]) -> dict[str, str]:
        return {id_: link.root for id_, link in cls.around(project_id, ids).items()}
