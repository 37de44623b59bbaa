import json
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

from tests.support.install import Install, api_client

FIRST = Path(__file__).with_name("first_schema")


def test_data_of_the_first_schema_gives_the_same_reports_after_migrating(tmp_path):
    install = Install(tmp_path)
    migrate = [sys.executable, "manage.py", "migrate", "experiments", "0001", "--verbosity=0"]
    subprocess.run(migrate, env=install.environment, check=True)
    with closing(sqlite3.connect(tmp_path / "liftwise.sqlite3")) as database:
        database.executescript((FIRST / "data.sql").read_text(encoding="utf-8"))

    with install.serve() as server:
        api = api_client(server.url, "sk_first_schema")
        for key, variants in json.loads((FIRST / "reports.json").read_text()).items():
            stored = api.get(f"/experiments/{key}/report").json()
            for report in (stored, api.post(f"/experiments/{key}/refresh").json()):
                for expected, variant in zip(variants, report["variants"], strict=True):
                    assert {name: variant[name] for name in expected} == pytest.approx(expected)
    assert install.run("recount", "--check").returncode == 0
