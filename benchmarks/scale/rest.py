"""What an install costs when nobody calls it: disk, start-up and background work."""

import time

import psutil

from benchmarks.load import megabytes
from benchmarks.scale.installs import Built, Installs
from benchmarks.scale.output import met, show
from benchmarks.scale.sizes import Size
from tests.support.install import Served

WATCH_SECONDS = 30  # The longest interval of a task that looks at every tenant.
COMPUTED = "SELECT experiment_id, computed_at FROM experiments_report"
TABLES = ("exposure", "event", "alias", "outcome", "count")


def storage(installs: Installs, small: Size, large: Size) -> None:
    header = ["Exposures", "All, MB", "Bytes a visitor", *(f"Of those, {t}" for t in TABLES)]
    show("Storage", header, (_stored(installs.get(size)) for size in (small, large)))


def idle(installs: Installs, small: Size, large: Size) -> None:
    header = ["Running experiments", "Start-up, s", "Memory, MB", "CPU, of one core"]
    rows = (_idle(installs.get(size)) for size in (small, large))
    show(f"Start-up, and {WATCH_SECONDS} idle seconds", [*header, "Reports computed", "Met"], rows)


def _stored(built: Built) -> list[str]:
    [(visitors,)] = built.query("SELECT count(*) FROM experiments_exposure")
    if built.database_url:
        sql = "SELECT relname, pg_total_relation_size(relid) FROM pg_stat_user_tables"
    else:
        sql = (
            "SELECT tbl_name, sum(pgsize) FROM dbstat('main', true)"
            " JOIN sqlite_schema USING (name) GROUP BY 1"
        )
    sizes = dict(built.query(sql))
    whole = sum(sizes.values())
    each = [whole, *(sizes[f"experiments_{table}"] for table in TABLES)]
    return [f"{visitors:,}", f"{whole / 1e6:,.0f}", *(f"{n / visitors:,.0f}" for n in each)]


def _idle(built: Built) -> tuple[object, ...]:
    [(running,)] = built.query("SELECT count(*) FROM experiments_experiment WHERE status='running'")
    start = time.perf_counter()
    with built.serve() as server:
        ready = time.perf_counter() - start
        time.sleep(5)  # Each task's first run belongs to the start.
        before, cpu = set(built.query(COMPUTED)), _cpu_seconds(server)
        time.sleep(WATCH_SECONDS)
        busy = (_cpu_seconds(server) - cpu) / WATCH_SECONDS
        computed, memory = len(set(built.query(COMPUTED)) - before), megabytes(server)
    costs = f"{ready:.1f}", f"{memory:.0f}", f"{busy:.1%}"
    return f"{running:,}", *costs, computed, met(not computed)


def _cpu_seconds(server: Served) -> float:
    parent = psutil.Process(server.process.pid)
    return sum(sum(p.cpu_times()[:2]) for p in [parent, *parent.children(recursive=True)])
