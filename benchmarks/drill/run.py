"""Which faults each size gets, and how one is run."""

from collections.abc import Callable, Iterator, Sequence

from benchmarks.drill import faults, strain
from benchmarks.drill.rig import Rig

Fault = Callable[[Rig, bool], str]

_EITHER = (faults.kill_servers, faults.stop_a_server_gracefully)
EMBEDDED: Sequence[Fault] = (*_EITHER, faults.lock_sqlite, faults.fill_the_disk, strain.overload)
SCALED_OUT: Sequence[Fault] = (
    faults.update_weights_twice_at_once,
    *_EITHER,
    faults.kill_workers_in_mid_count,
    faults.restart_postgres,
    faults.lose_redis,
    faults.race_while_weights_change,
    strain.overload,
)


def drill(rig: Rig, plan: Sequence[Fault], *, short: bool) -> Iterator[tuple[str, str]]:
    """Each fault's name and what was seen. Raises DrillFailure at the first wrong result."""
    with rig:
        rig.build()
        for fault in plan:
            for url in rig.traffic.urls:  # As visitors' pages do all the time.
                rig.traffic.client.get(f"{url}/s/{rig.keys['public_key']}.js").raise_for_status()
            rig.traffic.start(pause=0.005 if fault.__module__ == faults.__name__ else 0.05)
            try:
                rig.traffic.flow()
                seen = fault(rig, short)
                rig.traffic.flow()
            finally:
                rig.traffic.stop()
            rig.verify()
            name = fault.__name__.replace("_", " ")
            yield name, f"{seen}; all {len(rig.traffic.exposures):,} visitors so far accounted for"
