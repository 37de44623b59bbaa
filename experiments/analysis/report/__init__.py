"""From counts to the report, with no Django. Files, the calculator and experiments all use it."""

from experiments.analysis.report.build import build_report, conclude
from experiments.analysis.report.tally import Json, Lineup, Tally

__all__ = ["Json", "Lineup", "Tally", "build_report", "conclude"]
