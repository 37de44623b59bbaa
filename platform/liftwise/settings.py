"""Django's settings, from the environment. docs/operations.md lists the variables."""

from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import django_stubs_ext
import environ
from django.core.exceptions import ImproperlyConfigured
from platformdirs import user_data_dir

from accounts.settings import *  # noqa: F403
from experiments.api.settings import *  # noqa: F403
from liftwise.secret import stored_secret

django_stubs_ext.monkeypatch()
env = environ.Env()

# A wheel carries the templates and static files inside this package; a checkout, at its root.
_PACKAGE = Path(__file__).resolve().parent
ASSETS_DIR = _PACKAGE if (_PACKAGE / "templates").is_dir() else _PACKAGE.parents[1]

DATA_DIR = Path(env.str("LIFTWISE_DATA_DIR", "") or user_data_dir("liftwise")).expanduser()
DATA_DIR.mkdir(mode=0o700, parents=True, exist_ok=True)
DATA_DIR = DATA_DIR.resolve()
DATABASE_URL: str = env.str("DATABASE_URL", "")
REDIS_URL: str = env.str("REDIS_URL", "")
LIFTWISE_PRIVATE_HOSTS: list[str] = env.list("LIFTWISE_PRIVATE_HOSTS", default=[])
LIFTWISE_URL: str = (env.str("LIFTWISE_URL", "") or "http://127.0.0.1:8000").rstrip("/")
METRICS_TOKEN: str = env.str("LIFTWISE_METRICS_TOKEN", "")
DEMO_SHOP_URL: str = env.str("LIFTWISE_DEMO_SHOP_URL", "")  # Set by `serve --demo`.


def _rate(name: str, default: int) -> int:
    text = env.str(name, "") or str(default)
    if not text.isdecimal() or not int(text):
        raise ImproperlyConfigured(f"{name} must be a number of requests a second, not {text!r}.")
    return int(text)


PUBLIC_KEY_RATE = _rate("LIFTWISE_PUBLIC_KEY_RATE", 30_000)
SECRET_KEY_RATE = _rate("LIFTWISE_SECRET_KEY_RATE", 500_000)
PROJECT_RATE = _rate("LIFTWISE_PROJECT_RATE", 1_000_000)

SECRET_KEY: str = env.str("LIFTWISE_SECRET_KEY", "")
if DATABASE_URL and not SECRET_KEY:
    raise ImproperlyConfigured(
        "With DATABASE_URL set, every machine needs the same LIFTWISE_SECRET_KEY. Make one with: "
        "python3 -c 'import secrets; print(secrets.token_urlsafe(50))'"
    )
SECRET_FILE = None if SECRET_KEY else DATA_DIR / "secret_key"
if SECRET_FILE:
    SECRET_KEY = stored_secret(SECRET_FILE)

_url = urlsplit(LIFTWISE_URL)
if _url.scheme not in ("http", "https") or not _url.hostname or _url.path:
    raise ImproperlyConfigured(
        f"LIFTWISE_URL must look like https://liftwise.example.com, not {LIFTWISE_URL!r}."
    )
DEBUG = False
ALLOWED_HOSTS = [_url.hostname, "localhost", "127.0.0.1", "[::1]"]
CSRF_TRUSTED_ORIGINS = [LIFTWISE_URL]
CSRF_COOKIE_HTTPONLY = True
CSRF_COOKIE_NAME = "liftwise_csrf"
SESSION_COOKIE_NAME = "liftwise_session"
if _url.scheme == "https":
    SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = SECURE_SSL_REDIRECT = True
    SECURE_HSTS_SECONDS = 365 * 86_400
    SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = True
DATA_UPLOAD_MAX_NUMBER_FIELDS = 5_000

_SQLITE = {"ENGINE": "django.db.backends.sqlite3", "NAME": DATA_DIR / "liftwise.sqlite3"}
_database: dict[str, Any] = env.db_url_config(DATABASE_URL) if DATABASE_URL else _SQLITE
if _database["ENGINE"].endswith("sqlite3"):
    _database["OPTIONS"] = {
        # Taking the write lock up front makes a writer wait its turn instead of failing midway.
        "transaction_mode": "IMMEDIATE",
        "timeout": 10,
        "init_command": "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL;"
        "PRAGMA wal_autocheckpoint=10000; PRAGMA journal_size_limit=67108864",
    }
else:
    _database["OPTIONS"] = {"connect_timeout": 5, **_database.get("OPTIONS", {})}
DATABASES = {"default": {**_database, "CONN_MAX_AGE": None, "CONN_HEALTH_CHECKS": True}}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

vars().update(env.email_url_config(env.str("EMAIL_URL", "") or "consolemail://"))
EMAIL_TIMEOUT = 20
DEFAULT_FROM_EMAIL = env.str("LIFTWISE_FROM_EMAIL", f"Liftwise <liftwise@{_url.hostname}>")

INSTALLED_APPS = [
    "accounts",
    "experiments",
    "unfold",
    "django.contrib.admin",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "django.forms",
    "django_htmx",
    "rest_framework",
    "drf_spectacular",
    "drf_spectacular_sidecar",
    *ACCOUNTS_APPS,  # noqa: F405
]
MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "django_htmx.middleware.HtmxMiddleware",
    *ACCOUNTS_MIDDLEWARE,  # noqa: F405
]
ROOT_URLCONF = "liftwise.urls"
FORM_RENDERER = "django.forms.renderers.TemplatesSetting"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [ASSETS_DIR / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ]
        },
    }
]

STATIC_URL = "/static/"
STATICFILES_DIRS = [ASSETS_DIR / "static"]
WHITENOISE_USE_FINDERS = True  # No collectstatic step.

LANGUAGE_CODE = "en"
TIME_ZONE = "UTC"
USE_I18N = False

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"json": {"()": "liftwise.logs.Formatter"}},
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "json"}},
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {"django": {"handlers": []}, "django.request": {"level": "ERROR"}},
}
