"""Linking an anonymous id to a user's."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from django.db import connection

from experiments.delivery.refusal import Refusal
from experiments.models import Alias, Backlog, sql
from experiments.models.campaign import Recipient
from experiments.models.fields import now_micros

MAX_LINKS = 100
_LOCK_SPACE = 0x4C696E6B


class Pair(NamedTuple):
    visitor: str
    user: str
    secret: bool  # Whether a secret key asks.


def link(project_id: int, pairs: Sequence[Pair]) -> list[Refusal | None]:
    """Make each pair one visitor, or say why not. Call it inside a transaction."""
    if not pairs:
        return []
    if connection.vendor == "postgresql":  # SQLite has one writer at a time anyway.
        sql.fetch("SELECT pg_advisory_xact_lock(%s, %s)", [_LOCK_SPACE, project_id])
    links = _Links(project_id, {id_ for pair in pairs for id_ in pair[:2]})
    refusals = [links.add(*pair) for pair in pairs]
    links.save()
    return refusals


def _has_browsers(ids: list[str]) -> bool:
    """An anonymous id may have email recipients linked to it, but no other id."""
    return bool(ids) and Recipient.objects.filter(visitor__in=ids).count() < len(ids)


class _Links:
    def __init__(self, project_id: int, ids: set[str]) -> None:
        self._project_id = project_id
        self._roots = Alias.roots(project_id, ids)
        self._members: dict[str, list[str]] = defaultdict(list)
        for id_, root in self._roots.items():
            self._members[root].append(id_)
        self._added: dict[str, str] = {}
        self._moved: set[str] = set()

    def add(self, visitor: str, user: str, secret: bool) -> Refusal | None:
        root = self._roots.get(user, user)
        if self._roots.get(visitor, visitor) == root:
            return None
        if visitor in self._roots:
            return Refusal(
                409,
                "visitor",
                "This id already belongs to another user. Give the visitor a new id.",
            )
        if not secret and _has_browsers(self._members[visitor]):
            return Refusal(
                409, "visitor", "This is a user's id. Only a secret key can merge users."
            )
        if len(self._members[root]) + len(self._members[visitor]) >= MAX_LINKS:
            return Refusal(409, "user", f"A user can have at most {MAX_LINKS} linked ids.")
        followers = self._members.pop(visitor)
        self._members[root] += [visitor, *followers]
        self._roots.update(dict.fromkeys([visitor, *followers], root))
        self._added[visitor] = user
        self._moved.update(followers)
        return None

    def save(self) -> None:
        now = now_micros()
        rows = [
            (self._project_id, visitor, user, self._roots[visitor], now)
            for visitor, user in self._added.items()
        ]
        sql.insert(Alias, ("project_id", "visitor", "user", "root", "time"), rows)
        for id_ in self._moved:
            moved = Alias.objects.filter(project_id=self._project_id, visitor=id_)
            moved.update(root=self._roots[id_])
        Backlog.revisit(self._project_id, self._added)
