"""The product's settings, for a server that shares the tests' database and quick passwords."""

from liftwise.settings import *  # noqa: F403

PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
