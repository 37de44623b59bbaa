from typing import NamedTuple


class Size(NamedTuple):
    visitors: int  # In the customer's project, which is the one that is timed.
    experiments: int  # In that project.
    tenants: int  # Beside it, each with two running experiments.

    @property
    def name(self) -> str:
        return "-".join(map(str, self))

    @property
    def members(self) -> int:
        """How many of the visitors have numbered ids, so that the load can bring them back."""
        return self.visitors // 10

    def tenth(self) -> "Size":
        return Size(self.visitors // 10, max(self.experiments // 10, 20), self.tenants // 10)

    @classmethod
    def parse(cls, name: str) -> "Size":
        return cls(*map(int, name.split("-")))


SMALL = Size(100_000, 50, 100)  # Enough to fill a page of every list, as on the large one.
LARGE = Size(10_000_000, 200, 500)
