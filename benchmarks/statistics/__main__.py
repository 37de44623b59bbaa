import argparse

from benchmarks.statistics import coverage, false_winners, regret, replays, speed
from benchmarks.statistics.data import DATA

PARTS = {
    "regret": regret.tuning_table,
    "held-out": regret.held_out_table,
    "starvation": regret.starvation_table,
    "false-winners": false_winners.false_winner_table,
    "visitors": speed.visitors_table,
    "coverage": coverage.coverage_table,
    "sample-ratio": replays.sample_ratio_table,
    "asos": replays.asos_table,
    "report-time": speed.report_table,
}
NEED_DATA = {"sample-ratio", "asos"}


def main():
    parser = argparse.ArgumentParser(description="Measure the statistics against their targets.")
    parser.add_argument("parts", nargs="*", help=f"by default all of: {', '.join(PARTS)}")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    if unknown := set(options.parts) - set(PARTS):
        parser.error(f"no such part: {', '.join(sorted(unknown))}")
    for part in options.parts or PARTS:
        missing = part in NEED_DATA and not DATA.exists()
        result = f"Skipped: no data in {DATA}." if missing else PARTS[part](options.seed)
        print(f"### {part}\n\n{result}\n", flush=True)


main()
