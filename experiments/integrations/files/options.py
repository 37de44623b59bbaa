"""What a user can say about a results file."""

import re
from dataclasses import dataclass, field

from experiments.integrations.files.columns import Columns
from experiments.integrations.files.errors import FileError, counted

UNKNOWN = "unknown"


@dataclass(frozen=True)
class Options:
    columns: Columns = field(default_factory=Columns)
    control: str | None = None
    sheet: str | None = None
    decimal: str | None = None
    split: str = ""
    cumulative: bool | None = None
    lower_is_better: bool = False


def planned_weights(split: str, variants: int) -> list[float] | None:
    """From "90/10", with the control first. Empty means even, and "unknown" gives None."""
    if not split.strip():
        return [1.0] * variants
    if split.strip().casefold() == UNKNOWN:
        return None
    parts = re.split(r"[\s,/:%]+", split.strip(" %"))
    if len(parts) == variants and all(re.fullmatch(r"\d{1,9}(\.\d+)?", part) for part in parts):
        weights = [float(part) for part in parts]
        if any(weights):
            return weights
    raise FileError(
        f"The planned split needs {counted(variants, 'weight')}, with the control first and as in "
        f'90/10, or the word "{UNKNOWN}".'
    )
