import time
from collections.abc import Callable, Iterable, Sequence

from benchmarks.statistics.tables import table


def show(title: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Prints each row as it is measured."""
    print(f"\n### {title}\n\n{table(header, [])}", flush=True)
    for row in rows:
        print("|", " | ".join(map(str, row)), "|", flush=True)


def met(holds: bool) -> str:
    return "yes" if holds else "**no**"


def seconds(work: Callable[..., object], *arguments: object, **options: object) -> float:
    start = time.perf_counter()
    work(*arguments, **options)
    return time.perf_counter() - start
