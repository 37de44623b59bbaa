"""Decides which column of a results file holds what."""

from dataclasses import asdict, dataclass

from experiments.integrations.files.errors import FileError, listed, quoted
from experiments.integrations.files.header import plain_name
from experiments.integrations.files.table import Table

NONE = "none"


def _names(text: str) -> list[str]:
    return text.split(", ")


TALLIES = _names(
    "conversions, total conversions, unique conversions, converters, successes, unique clicks, "
    "clicks, signups, purchases, orders, transactions, leads, goals, key events, opens"
)
FLAGS = _names(
    "converted, conversion, is converted, has converted, convert, success, clicked, click, "
    "purchased, purchase, signed up, signup, outcome"
)
# Where a file has several names of one role, the earliest here wins.
USUAL_NAMES = {
    "variant": _names(
        "variant, variation, variant name, variation name, variant key, variant id, variation id, "
        "group, test group, experiment group, ab group, arm, bucket, treatment, version, condition"
    ),
    "experiment": _names(
        "experiment, experiment key, experiment name, experiment id, test, test name, test id"
    ),
    "day": _names("day, date, exposure date, exposed at, timestamp, time, datetime, period, week"),
    "visitor": _names(
        "visitor, visitor id, user id, user, uid, customer id, client id, anonymous id, "
        "distinct id, recipient, email"
    ),
    "visitors": _names(
        "visitors, unique visitors, total visitors, users, unique users, total users, impressions, "
        "exposures, participants, recipients, sessions, visits, views, sent, trials, sample size, n"
    ),
    "conversions": TALLIES + FLAGS,
    "value": _names("value, revenue, amount, order value, total revenue, spend, sales"),
}


@dataclass(frozen=True)
class Columns:
    """A column's name for each role. In what a user names, "none" rules a role out."""

    variant: str | None = None
    experiment: str | None = None
    day: str | None = None
    visitor: str | None = None
    visitors: str | None = None
    conversions: str | None = None
    value: str | None = None

    def by_role(self) -> dict[str, str]:
        return {role: name for role, name in asdict(self).items() if name}

    @property
    def allows_repeat_conversions(self) -> bool:
        """Without ids, "56 conversions" is more likely a total whose visitors went unrecognised."""
        return bool(self.visitor) and plain_name(self.conversions or "") in map(plain_name, TALLIES)

    def describe(self) -> str:
        totals = "totals per day" if self.day else "totals per variant"
        roles = ", ".join(f"{role} = {quoted(name)}" for role, name in self.by_role().items())
        return f"Read as {totals if self.visitors else 'one row per visitor'}: {roles}."


def header_names(named: Columns) -> list[str]:
    return [*named.by_role().values(), *(name for names in USUAL_NAMES.values() for name in names)]


def choose(table: Table, named: Columns) -> Columns:
    wanted = named.by_role()
    chosen = {role: _named(table, name) for role, name in wanted.items() if name != NONE}
    if len(set(chosen.values())) < len(chosen):
        raise FileError("One column is named for two roles.")
    for first, second in [("visitor", "visitors"), ("conversions", "value"), ("visitors", "value")]:
        if first in chosen and second in chosen:
            raise FileError(f"Name a {first} column or a {second} column, not both.")
    for role in USUAL_NAMES:
        recognise = role not in wanted and not _ruled_out(role, chosen)
        if recognise and (column := _usual(table, role, taken=set(chosen.values()))):
            chosen[role] = column
    # Beside a number of visitors, a plain "id" would only number the rows.
    unsettled = "visitor" not in wanted and not {"visitor", "visitors"} & chosen.keys()
    if unsettled and (column := table.find(["id"])) and column not in chosen.values():
        chosen["visitor"] = column
    _require(table, chosen)
    return Columns(**chosen)


def _ruled_out(role: str, chosen: dict[str, str]) -> bool:
    rivals = {
        "visitor": {"visitors"},
        "visitors": {"visitor", "value"},
        "conversions": {"value"},
        "value": {"conversions", "visitors"},
    }
    return bool(rivals.get(role, set()) & chosen.keys())


def _named(table: Table, name: str) -> str:
    column = name if name in table.columns else table.find([name])
    if column is None:
        raise FileError(f"No column is named {quoted(name)}. There are {listed(table.columns)}.")
    return column


def _usual(table: Table, role: str, taken: set[str]) -> str | None:
    for name in USUAL_NAMES[role]:
        found = [c for c in table.spelled_like(name) if c not in taken and "%" not in c]
        if len(found) > 1:
            raise FileError(f"Each of {listed(found)} could be the {role} column. Name one.")
        if found:
            return found[0]
    return None


def _require(table: Table, chosen: dict[str, str]) -> None:
    there = f"Name one of {listed(table.columns)}."
    if "variant" not in chosen:
        raise FileError(f"No variant column was recognised. {there}")
    if "visitors" in chosen and "conversions" not in chosen:
        raise FileError(
            f"No conversions column was recognised. {there} "
            "To compare a value such as revenue, the file needs one row per visitor."
        )
    if not {"conversions", "value"} & chosen.keys():
        raise FileError(f"No conversions or value column was recognised. {there}")
