from accounts.models.audit import AuditEntry
from accounts.models.cache import CacheEntry
from accounts.models.invitation import Invitation
from accounts.models.key import ApiKey
from accounts.models.organisation import Membership, Organisation, Role
from accounts.models.plan import Plan
from accounts.models.project import Project
from accounts.models.user import User

__all__ = [
    "ApiKey",
    "AuditEntry",
    "CacheEntry",
    "Invitation",
    "Membership",
    "Organisation",
    "Plan",
    "Project",
    "Role",
    "User",
]
