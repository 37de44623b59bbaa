import os
import subprocess
import sys

# These reach the SQL that is written by hand, or depend on locks.
TESTS = [
    "tests/accounts/test_plans.py",
    "tests/analysis/test_counting.py",
    "tests/analysis/test_counting_model.py",
    "tests/analysis/test_impressions.py",
    "tests/analysis/test_refresh.py",
    "tests/delivery/test_bad_input.py",
    "tests/delivery/test_collector.py",
    "tests/delivery/test_decide.py",
    "tests/lifecycle",
    "tests/privacy",
]


def test_the_storage_tests_pass_on_postgresql(postgres):
    inherited = {name: value for name, value in os.environ.items() if "PYTEST" not in name}
    environment = inherited | {"LIFTWISE_TEST_DATABASE_URL": postgres.new_database()}
    command = [sys.executable, "-m", "pytest", "--quiet", "--tb=short", "-p", "no:cacheprovider"]
    done = subprocess.run([*command, *TESTS], env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout[-8_000:]
