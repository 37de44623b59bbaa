import sys

import pytest

from benchmarks.drill import faults
from benchmarks.drill.rig import Rig
from benchmarks.drill.run import EMBEDDED, SCALED_OUT, drill
from benchmarks.drill.traffic import DrillFailure
from tests.support.services import program


@pytest.mark.skipif(sys.platform != "linux", reason="It limits another process's file size")
@pytest.mark.parametrize("scaled_out", [False, True])
def test_nothing_acknowledged_is_lost_or_doubled_by_any_fault(scaled_out):
    program("wrk")
    plan = SCALED_OUT if scaled_out else EMBEDDED
    assert len(list(drill(Rig(scaled_out), plan, short=True))) == len(plan)


def test_the_drill_catches_a_server_that_answers_before_it_commits():
    with pytest.raises(DrillFailure, match=r"[1-9]\d* are lost"):
        list(drill(Rig(False, hasty=True), [faults.kill_servers], short=True))
