"""Reading reports in tests, and moving the clock that they are computed by."""

from datetime import timedelta

import pytest
from django.utils import timezone


def column(report, field):
    return [row[field] for row in report["variants"]]


def check(report, name):
    return next(each for each in report["health"] if each["check"] == name)


def notices(experiment, kind):
    return list(experiment.notices.filter(kind=kind).order_by("id"))


@pytest.fixture
def wait(monkeypatch):
    """`wait(days=2)` puts Django's clock forward. Raw rows keep the real one."""
    real, ahead = timezone.now, [timedelta(0)]
    monkeypatch.setattr(timezone, "now", lambda: real() + sum(ahead, timedelta(0)))
    return lambda **span: ahead.append(timedelta(**span))
