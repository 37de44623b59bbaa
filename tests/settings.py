"""The product's settings on a throwaway data folder."""

import atexit
import os
import shutil
import tempfile

_folder = tempfile.mkdtemp(prefix="liftwise-test-")
atexit.register(shutil.rmtree, _folder, ignore_errors=True)
os.environ.update(
    LIFTWISE_DATA_DIR=_folder,
    LIFTWISE_SECRET_KEY="a-key-for-tests-" + "0123456789" * 4,
    # The suite itself runs on SQLite unless asked otherwise; never on a developer's own database.
    DATABASE_URL=os.environ.get("LIFTWISE_TEST_DATABASE_URL", ""),
    REDIS_URL="",
    LIFTWISE_URL="",
    EMAIL_URL="",
)

from liftwise.settings import *  # noqa: E402, F403
from liftwise.settings import DATABASE_URL, DATABASES  # noqa: E402

if not DATABASE_URL:
    # On a file, so that a real server can share it.
    DATABASES["default"]["TEST"] = {"NAME": f"{_folder}/test.sqlite3"}
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
