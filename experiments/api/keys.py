"""The secret key selects the project, and says whether the caller may write."""

from typing import Any

from django.contrib.auth.models import AnonymousUser
from rest_framework.authentication import BaseAuthentication
from rest_framework.exceptions import AuthenticationFailed
from rest_framework.permissions import SAFE_METHODS, BasePermission
from rest_framework.request import Request

from accounts.models import ApiKey
from experiments.delivery.app import bearer


class SecretKey(BaseAuthentication):
    def authenticate(self, request: Request) -> tuple[AnonymousUser, ApiKey]:
        sent = bearer(request.headers.get("Authorization", "")[:200].encode("latin-1", "replace"))
        if sent is None:
            raise _refusal("Send the header “Authorization: Bearer SECRET_KEY”.")
        digest, is_secret = sent
        if not is_secret:
            raise _refusal("This request needs a secret key, not the public key.")
        key = (
            ApiKey.objects.select_related("project").filter(digest=digest, revoked_at=None).first()
        )
        if key is None:
            raise _refusal("This key is unknown or revoked.")
        return AnonymousUser(), key

    def authenticate_header(self, request: Request) -> str:
        return "Bearer"


class WriteKeyToWrite(BasePermission):
    message = {"authorization": "This key is read-only."}

    def has_permission(self, request: Request, view: Any) -> bool:
        return request.method in SAFE_METHODS or bool(view.key.can_write)


def _refusal(cause: str) -> AuthenticationFailed:
    return AuthenticationFailed({"authorization": cause})
