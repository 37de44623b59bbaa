"""This process's copies of projects' configurations, found by key."""

import threading
from collections.abc import Collection

from django.db.models import Q

from accounts.models import ApiKey, Project
from experiments.delivery.config import ProjectConfig, load
from experiments.models import sql

_projects: dict[str, int] = {}  # By public key, and by a secret key's digest.
_configs: dict[int, ProjectConfig] = {}
_reloading = threading.Lock()


def last_known(key: str) -> ProjectConfig | None:
    return _configs.get(_projects.get(key, 0))


def current(keys: Collection[str]) -> dict[str, ProjectConfig]:
    """The up-to-date configuration for each valid key. One small query unless one has changed."""
    _refresh({_projects[key] for key in keys if key in _projects})
    if unknown := [key for key in keys if key not in _projects]:
        live = ApiKey.objects.filter(digest__in=unknown, revoked_at=None).values("project")
        owners = Project.objects.filter(Q(public_key__in=unknown) | Q(pk__in=live))
        _refresh(set(owners.values_list("pk", flat=True)))
    return {key: config for key in keys if (config := last_known(key))}


def _refresh(project_ids: set[int]) -> None:
    if not project_ids:
        return
    listed = ", ".join(map(str, project_ids))
    versions = dict(
        sql.fetch(f"SELECT id, config_version FROM {Project._meta.db_table} WHERE id IN ({listed})")
    )
    for project_id in project_ids:
        old = _configs.get(project_id)
        if old is None or old.version != versions.get(project_id):
            with _reloading:
                _reload(project_id)


def _reload(project_id: int) -> None:
    old = _configs.get(project_id)
    try:
        new = load(project_id)
    except Project.DoesNotExist:
        new = None
    valid = {new.public_key, *new.secret_keys} if new else set()
    for key in {old.public_key, *old.secret_keys} - valid if old else ():
        _projects.pop(key, None)
    if new:
        _configs[project_id] = new
        _projects.update(dict.fromkeys(valid, project_id))
    else:
        _configs.pop(project_id, None)
