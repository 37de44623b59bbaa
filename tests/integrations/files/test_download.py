import csv
import io
from datetime import UTC, datetime
from itertools import count, islice

import openpyxl
from hypothesis import given
from hypothesis import strategies as st

from experiments.integrations.files import download as module
from experiments.integrations.files.download import download
from experiments.integrations.files.formulas import guard, unguard

TEXTS = ['A, "new"', "=1+1", "{=1+1}", "@x", "007", "https://example.com", "<r>a&b</r>", "é😀"]
NOON = datetime(2026, 3, 1, 12, tzinfo=UTC)


def workbook(rows):
    return openpyxl.load_workbook(io.BytesIO(download("x", "xlsx", ["a"], rows).getvalue()))


def test_in_a_workbook_text_is_text_and_numbers_are_numbers():
    sheet = workbook([TEXTS, [-1.5, NOON, None, True]]).active
    assert [(cell.value, cell.data_type) for cell in sheet[2]] == [(text, "s") for text in TEXTS]
    assert [cell.value for cell in sheet[3][:4]] == [-1.5, NOON.replace(tzinfo=None), None, True]


def test_rows_past_a_sheets_limit_go_on_in_the_next(monkeypatch):
    monkeypatch.setattr(module, "SHEET_ROWS", 2)
    sheets = workbook([n] for n in range(5))
    found = [[row[0] for row in sheet.values] for sheet in sheets]
    assert found == [["a", 0, 1], ["a", 2, 3], ["a", 4]]


def test_in_csv_a_formula_is_guarded_but_a_negative_number_is_not():
    content = download("x", "csv", ["a"], [['A, "new"', "=1+1", "a;=1", -1.5, NOON]]).getvalue()
    _, row = csv.reader(io.StringIO(content.decode("utf-8-sig")))
    assert row == ['A, "new"', "'=1+1", "a;'=1", "-1.5", "2026-03-01T12:00:00+00:00"]


def test_csv_starts_before_the_rows_end():
    response = download("x", "csv", ["a"], ([n] for n in count()))
    assert b"a\r\n0\r\n1\r\n" in b"".join(islice(response.streaming_content, 2))


@given(st.text("=+-@'; \ta"))
def test_guarding_can_be_undone_and_leaves_no_formula(text):
    assert unguard(guard(text)) == text
    assert not any(part.strip().startswith(tuple("=+-@")) for part in guard(text).split(";"))
