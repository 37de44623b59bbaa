"""The Django settings of signing in, and of the browser's trust in the dashboard."""

from typing import Any
from urllib.parse import urlsplit

import environ
from django.core.exceptions import ImproperlyConfigured

_env = environ.Env()

SENDS_MAIL: bool = bool(_env.str("EMAIL_URL", ""))

AUTH_USER_MODEL = "accounts.User"
ACCOUNTS_APPS = [
    "allauth",
    "allauth.account",
    "allauth.mfa",
    "allauth.socialaccount",
    "allauth.socialaccount.providers.openid_connect",
]
ACCOUNTS_MIDDLEWARE = [
    "accounts.middleware.ContentSecurityPolicy",
    "allauth.account.middleware.AccountMiddleware",
]
AUTHENTICATION_BACKENDS = ["allauth.account.auth_backends.AuthenticationBackend"]
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"}
    for name in ("MinimumLength", "CommonPassword", "NumericPassword", "UserAttributeSimilarity")
]
LOGIN_URL = ACCOUNT_LOGOUT_REDIRECT_URL = "account_login"
LOGIN_REDIRECT_URL = "/"
PASSWORD_RESET_TIMEOUT = 24 * 60 * 60

ACCOUNT_ADAPTER = "accounts.adapters.AccountAdapter"
ACCOUNT_LOGIN_METHODS = {"email"}
ACCOUNT_USER_MODEL_USERNAME_FIELD = None
ACCOUNT_SESSION_REMEMBER = True
ACCOUNT_CHANGE_EMAIL = True
ACCOUNT_REAUTHENTICATION_REQUIRED = True
ACCOUNT_REAUTHENTICATION_METHODS = ["password", "mfa", *(["code"] if SENDS_MAIL else [])]
ACCOUNT_LOGIN_ON_EMAIL_CONFIRMATION = ACCOUNT_LOGIN_ON_PASSWORD_RESET = True
ACCOUNT_EMAIL_VERIFICATION = "mandatory" if SENDS_MAIL else "none"
ACCOUNT_EMAIL_SUBJECT_PREFIX = "[Liftwise] "
ACCOUNT_EMAIL_UNKNOWN_ACCOUNTS = False
ACCOUNT_RATE_LIMITS = {"invite": "100/h/user"}
MFA_ADAPTER = "accounts.adapters.TwoFactorAdapter"
MFA_TOTP_ISSUER = "Liftwise"
MFA_TOTP_TOLERANCE = 1
MFA_ALLOW_UNVERIFIED_EMAIL = True  # Where mail works, an unverified address cannot sign in at all.

ACCOUNT_SIGNUP_FIELDS = ["email*", "password1*"]
_signup = _env.str("LIFTWISE_SIGNUP", "") or "closed"
if _signup not in ("open", "closed"):
    raise ImproperlyConfigured(f"LIFTWISE_SIGNUP must be open or closed, not {_signup!r}.")
ACCOUNT_SIGNUP_ENABLED: bool = _signup == "open"
if ACCOUNT_SIGNUP_ENABLED and not SENDS_MAIL:
    raise ImproperlyConfigured("LIFTWISE_SIGNUP=open needs EMAIL_URL, to verify addresses.")

# Attempts to sign in are counted here. In the database, the limits hold across processes and
# restarts, and signing in does not depend on Redis.
CACHES = {
    "default": {
        "BACKEND": "django.core.cache.backends.db.DatabaseCache",
        "LOCATION": "accounts_cacheentry",
        "KEY_FUNCTION": "accounts.models.cache.hashed_key",
        "OPTIONS": {"MAX_ENTRIES": 20_000},
    }
}

_proxies = _env.str("LIFTWISE_PROXIES", "") or "0"
if not _proxies.isdecimal():
    raise ImproperlyConfigured(f"LIFTWISE_PROXIES must be a number of proxies, not {_proxies!r}.")
ALLAUTH_TRUSTED_PROXY_COUNT = int(_proxies)
SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https") if int(_proxies) else None

SOCIALACCOUNT_ADAPTER = "accounts.adapters.SingleSignOnAdapter"
SOCIALACCOUNT_EMAIL_AUTHENTICATION = SOCIALACCOUNT_EMAIL_AUTHENTICATION_AUTO_CONNECT = True
SOCIALACCOUNT_PROVIDERS: dict[str, Any] = {}
_form_targets = ["'self'"]
if _issuer := _env.str("LIFTWISE_OIDC_ISSUER", ""):
    _provider = {
        "provider_id": "sso",
        "name": _env.str("LIFTWISE_OIDC_NAME", "") or "single sign-on",
        "client_id": _env.str("LIFTWISE_OIDC_CLIENT_ID"),
        "secret": _env.str("LIFTWISE_OIDC_CLIENT_SECRET"),
        "settings": {"server_url": _issuer, "oauth_pkce_enabled": True},
    }
    SOCIALACCOUNT_PROVIDERS["openid_connect"] = {"APPS": [_provider]}
    # Browsers hold every redirect after a form to this list, and providers redirect onwards.
    _form_targets += ["https:", "{0.scheme}://{0.netloc}".format(urlsplit(_issuer))]

CONTENT_SECURITY_POLICY = {
    "DIRECTIVES": {
        "default-src": ["'self'"],
        "script-src": ["'self'"],
        "style-src": ["'self'"],
        "img-src": ["'self'", "data:"],
        "object-src": ["'none'"],
        "base-uri": ["'none'"],
        "frame-ancestors": ["'none'"],
        "form-action": _form_targets,
    }
}

UNFOLD = {
    "SITE_TITLE": "Liftwise admin",
    "SITE_HEADER": "Liftwise admin",
    "SITE_ICON": "/static/img/logo.svg",
    "SITE_FAVICONS": [{"rel": "icon", "type": "image/svg+xml", "href": "/static/img/logo.svg"}],
}
