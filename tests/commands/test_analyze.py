import csv
import json
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

from liftwise.commands import analyze

UPWORTHY = Path(__file__).parents[3] / "shared" / "data" / "upworthy.csv"


@pytest.fixture
def run(tmp_path):
    def invoke(text, *options):
        (tmp_path / "results.csv").write_text(text)
        return CliRunner().invoke(analyze.command, [str(tmp_path / "results.csv"), *options])

    return invoke


def test_json_goes_to_stdout_and_notes_and_progress_to_stderr(run, monkeypatch):
    monkeypatch.setattr(analyze, "PROGRESS_SECONDS", 0)
    result = run("arm,seen,clicks\nb,800,56\na,800,40", "--json", "--visitors=seen", "--control=a")
    variant = json.loads(result.stdout)["variants"][1]
    assert variant["prob_beats_control"] == pytest.approx(0.953365, abs=1e-5)
    assert "visitors = 'seen'" in result.stderr
    assert "Reading: 100%" in result.stderr


def test_the_text_report_shows_a_files_text_as_text(run):
    result = run("variant,visitors,conversions\n[red]a,800,40\nb\x1b[2J,800,56\nc,0,0")
    assert "[red]a" in result.stdout
    assert "b?[2J" in result.stdout
    assert "+39.0%" in result.stdout
    assert "Warning:" in result.stdout


def test_an_impossible_row_is_an_error_with_nothing_on_stdout(run):
    result = run("variant,visitors,conversions\na,8,10\nb,8,1", "--json")
    assert (result.exit_code, result.stdout) == (1, "")
    assert "Row 2: 10 conversions of 8 visitors" in result.stderr


def test_it_needs_no_database_or_settings(tmp_path):
    (tmp_path / "results.csv").write_text("variant,visitors,conversions\na,8,1\nb,8,2")
    command = [sys.executable, "-m", "liftwise", "analyze", "results.csv", "--json"]
    env = {"LIFTWISE_DATA_DIR": str(tmp_path / "data"), "LIFTWISE_URL": "not a URL"}
    result = subprocess.run(command, cwd=tmp_path, env=env, capture_output=True, check=True)
    assert json.loads(result.stdout)["visitors"] == 16
    assert not (tmp_path / "data").exists()


@pytest.mark.skipif(not UPWORTHY.exists(), reason="needs the Upworthy Research Archive")
def test_a_file_of_real_experiments_gives_a_report_for_each(run):
    lines = UPWORTHY.read_text().splitlines()[:500]
    reports = json.loads(run("\n".join(lines), "--json").stdout)
    found = [
        (report["experiment"]["key"], v["key"], v["visitors"], v["conversions"])
        for report in reports
        for v in report["variants"]
    ]
    rows = [(key, name, int(n), int(c)) for key, _, name, n, c in csv.reader(lines[1:])]
    assert found == rows[: len(found)]
    assert len(found) >= len(rows) - 1  # The cut may leave the last experiment one variant.
