import csv
import io
import zipfile
from datetime import date

import pytest
import xlsxwriter
from hypothesis import given, settings
from hypothesis import strategies as st

from experiments.integrations.files import workbook
from experiments.integrations.files.errors import FileError
from experiments.integrations.files.table import open_table

CLEAN = "email,name\na@example.com,José\nb@example.com,Zoë\n"
PEOPLE = [{"email": "a@example.com", "name": "José"}, {"email": "b@example.com", "name": "Zoë"}]


def read(data, **options):
    data = data.encode() if isinstance(data, str) else data
    with open_table(io.BytesIO(data), ["email", "name"], **options) as table:
        return list(table.rows())


def cells(data, **options):
    return [row for _, row in read(data, **options)]


def xlsx(**sheets):
    file = io.BytesIO()
    with xlsxwriter.Workbook(file, {"default_date_format": "dd/mm/yy"}) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for corner, row in rows.items():
                sheet.write_row(corner, row)
    return file.getvalue()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "cp1252"])
@pytest.mark.parametrize("delimiter", [",", ";", "\t", "|", ", "])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_a_file_reads_the_same_however_it_was_saved(encoding, delimiter, line_end):
    saved = CLEAN.replace(",", delimiter).replace("\n", line_end).encode(encoding)
    assert cells(saved) == PEOPLE


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
@pytest.mark.parametrize("padding", [0, 1, 2, 3, 5000])
def test_the_first_accent_may_come_late(encoding, padding):
    text = "email,name\na," + "x" * (2**16 - 16 + padding) + "\nb,Éloïse\n"
    assert cells(text.encode(encoding))[1]["name"] == "Éloïse"


def test_rows_keep_their_spreadsheet_numbers_past_titles_and_gaps():
    rows = read('Our list, May\n\nemail,name\n\na,"two\nlines"\n,\nemail,name\nb\n')
    assert rows == [(5, {"email": "a", "name": "two\nlines"}), (8, {"email": "b", "name": ""})]


def test_columns_are_found_under_any_spelling():
    with open_table(io.BytesIO(b"id, E-Mail (work)\n1,a\n"), ["email"]) as table:
        assert table.find(["address", "email"]) == "E-Mail (work)"
        assert table.find(["name"]) is None


def test_a_list_may_have_no_header():
    assert cells("a@example.com\nb@example.com", headless=["email"]) == [
        {"email": "a@example.com"},
        {"email": "b@example.com"},
    ]


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"", "empty"),
        (b"email,name\na,b,c\n", "Row 2 has more cells"),
        (b'email,name\na,b\nc,"d\ne,f\n', "Row 3 cannot be read"),
        (b"email,name\n" + b"x" * 1_000_001, "line is longer"),
        (b"email" + b",x" * 1000, "1,000 columns"),
        (b"\x89PNG\r\n\x1a\n" + bytes(range(256)) * 9, "neither a CSV"),
        (b"PK\x03\x04 cut short", "damaged"),
    ],
    ids=range(7),
)
def test_a_faulty_file_is_refused_with_the_cause(data, message):
    with pytest.raises(FileError, match=message):
        read(data)


def test_a_file_over_the_limit_is_refused():
    with pytest.raises(FileError, match="limit of 1 MB"):
        read(CLEAN * 30_000, max_bytes=10**6)


def test_a_workbook_gives_the_sheet_with_the_header_and_its_row_numbers():
    data = xlsx(
        Notes={"A1": ["Read me"]},
        Empty={},
        People={"B3": ["email", "name"], "B4": [1234567, date(2026, 2, 1)], "B6": ["é", 0.1 + 0.2]},
    )
    assert read(data) == [
        (4, {"email": "1234567", "name": "2026-02-01"}),
        (6, {"email": "é", "name": "0.3"}),
    ]
    with pytest.raises(FileError, match="No sheet is named 'X'"):
        read(data, sheet="X")


@pytest.mark.parametrize("corner", ["XFD1048576", "CA1048576"])
def test_a_tiny_workbook_that_spans_a_vast_range_is_refused(corner):
    with pytest.raises(FileError, match="too large"):
        read(xlsx(Sheet={"A1": ["email"], corner: ["far"]}))


def test_an_error_in_a_cell_is_not_taken_for_an_empty_cell():
    file = io.BytesIO()
    with xlsxwriter.Workbook(file) as book:
        sheet = book.add_worksheet()
        sheet.write("A1", "email")
        sheet.write_formula("A2", "=1/0", value="#DIV/0!")
    assert cells(file.getvalue()) == [{"email": "#DIV/0!"}]


def test_a_workbook_that_unpacks_past_the_limit_is_refused(monkeypatch):
    monkeypatch.setattr(workbook, "MAX_UNPACKED_BYTES", 10**6)
    file = io.BytesIO(xlsx(Sheet={"A1": ["email"]}))
    with zipfile.ZipFile(file, "a", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/padding.xml", b" " * 10**6)
    with pytest.raises(FileError, match="too large"):
        read(file.getvalue())


@settings(derandomize=True, deadline=None, max_examples=50)
@given(
    st.lists(st.text('aé😀,;"\n ', min_size=1).map(lambda text: f"<{text}>"), max_size=6),
    st.sampled_from(",;\t"),
)
def test_any_text_survives(names, delimiter):
    file = io.StringIO()
    csv.writer(file, delimiter=delimiter).writerows([["email", "name"], *(["x", n] for n in names)])
    assert [row["name"] for row in cells(file.getvalue())] == names
