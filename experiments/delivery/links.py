"""Linking an anonymous id to a user's."""

from collections import defaultdict
from collections.abc import Sequence

from django.db import connection

from experiments.delivery.refusal import Refusal
from experiments.models import Alias, Backlog, sql
from experiments.models.fields import now_micros

MAX_LINKS = 100
_LOCK_SPACE = 0x4C696E6B


def link(project_id: int, pairs: Sequence[tuple[str, str]]) -> list[Refusal | None]:
    """Make each (visitor, user) one visitor, or say why not. Call it inside a transaction."""
    if not pairs:
        return []
    if connection.vendor == "postgresql":  # SQLite has one writer at a time anyway.
        sql.fetch("SELECT pg_advisory_xact_lock(%s, %s)", [_LOCK_SPACE, project_id])
    links = _Links(project_id, {id_ for pair in pairs for id_ in pair})
    refusals = [links.add(visitor, user) for visitor, user in pairs]
    links.save()
    return refusals


class _Links:
    def __init__(self, project_id: int, ids: set[str]) -> None:
        self._project_id = project_id
        self._roots = {id_: root for id_, (root, _) in Alias.around(project_id, ids).items()}
        self._members: dict[str, list[str]] = defaultdict(list)
        for id_, root in self._roots.items():
            self._members[root].append(id_)
        self._added: dict[str, str] = {}
        self._moved: set[str] = set()

    def add(self, visitor: str, user: str) -> Refusal | None:
        root = self._roots.get(user, user)
        if self._roots.get(visitor, visitor) == root:
            return None
        if visitor in self._roots:
            return Refusal(
                409,
                "visitor",
                "This id already belongs to another user. Give the visitor a new id.",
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
