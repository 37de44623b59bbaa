import contextlib
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import click

from benchmarks.load import DATABASES
from benchmarks.scale import bulk, pages, rest, traffic
from benchmarks.scale.installs import Installs, installs_in
from benchmarks.scale.sizes import LARGE, SMALL, Size

KEPT = Path(__file__).parents[2] / ".cache" / "scale"


def build(installs: Installs, small: Size, large: Size) -> None:
    for size in (small, large.tenth(), large):
        installs.get(size)


# Those that add visitors to the large install come last.
PARTS = {
    "build": build,
    "storage": rest.storage,
    "idle": rest.idle,
    **{jobs: partial(bulk.measure, jobs) for jobs in bulk.JOBS},
    "pages": pages.measure,
    "traffic": traffic.measure,
}
SIZE = {"type": Size.parse, "metavar": "VISITORS-EXPERIMENTS-TENANTS", "show_default": True}


@click.command()
@click.argument("parts", nargs=-1, type=click.Choice(list(PARTS)))
@click.option("--database", type=click.Choice(DATABASES, case_sensitive=False), help="Only one.")
@click.option("--small", default=SMALL.name, **SIZE)
@click.option("--large", default=LARGE.name, **SIZE)
@click.option("--keep", is_flag=True, help="Keep the installs in .cache/scale, and reuse them.")
def main(
    parts: tuple[str, ...], database: str | None, small: Size, large: Size, keep: bool
) -> None:
    """Time every interface on a small install and a large one. With no parts, run them all."""
    with contextlib.nullcontext(KEPT) if keep else _scratch() as folder:
        for name in [database] if database else DATABASES:
            print(f"\n## {name}", flush=True)
            with installs_in(Path(folder, name), name) as installs:
                for part in parts or PARTS:
                    PARTS[part](installs, small, large)


def _scratch() -> TemporaryDirectory[str]:
    folder = TemporaryDirectory(prefix="liftwise-scale-")
    Path(folder.name).chmod(0o711)  # Under root, PostgreSQL runs as another user.
    return folder


main(prog_name="python -m benchmarks.scale")
