import csv
import io
from collections import Counter
from datetime import date

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from experiments.integrations.files import batches
from experiments.integrations.files.analysis import analyse
from experiments.integrations.files.columns import Columns, header_names
from experiments.integrations.files.errors import FileError
from experiments.integrations.files.options import Options
from experiments.integrations.files.table import open_table
from experiments.integrations.files.terminal import print_report
from experiments.stats import summarize

TOTALS = "variant,visitors,conversions\n"
PEOPLE = "user_id,variant,converted\n"
ORDERS = "user;variant;revenue\n"


@pytest.fixture(autouse=True, params=[2_000_000, 7], ids=["one block", "many blocks"])
def block(request, monkeypatch):
    monkeypatch.setattr(batches, "BLOCK", request.param)


def read(text, **given):
    options = Options(**given)
    with open_table(io.BytesIO(text.encode()), header_names(options.columns)) as table:
        return analyse(table, options)


def report(text, **given):
    analysis = read(text, **given)
    return analysis.report(analysis.experiments[0])


def counts(text, **given):
    return [(v["key"], v["visitors"], v["conversions"]) for v in report(text, **given)["variants"]]


def notes(text, **given):
    return "\n".join(read(text, **given).notes)


def test_totals_give_the_reference_posterior():
    """The values are from SciPy's adaptive quadrature."""
    variants = report(TOTALS + "A,800,40\nB,800,56\nC,800,32")["variants"]
    expected = [0.046118, 0.950659, 0.003222]
    assert [v["prob_best"] for v in variants] == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize(
    "text",
    [
        TOTALS + 'A,"44,700","2,235"\nB,"44,810",60',
        "Group;Users;Clicks\nA;44.700;2.235\nB;44\u202f810;60,0",
        "Variation\tUsers\tConversions (%)\tClicks\nA\t44'700\t5\t2235.0\nB\t4.481E+04\t1\t60",
        "Spring test\n\n" + TOTALS + "\n A , 44700,2235\n,,\nB,44810,60,,\nTotal,89510,2295\n# end",
        TOTALS + "A,44700,2235\n" + TOTALS + "B,44810,60\n",
        'note,variant,visitors,conversions\n5" wide,A,44700,2235\n"two\nlines",B,44810,60\n',
    ],
    ids=["commas", "european", "swiss", "untidy", "joined", "quotes"],
)
def test_a_file_as_people_save_it_counts_like_a_clean_one(text):
    assert counts(text) == [("A", 44700, 2235), ("B", 44810, 60)]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Title\n" + TOTALS + "A,9,1\n\nB,8,10", "Row 5: 10 conversions of 8 visitors"),
        (TOTALS + "A,9,1\nB,-8,1", "Row 3: 'visitors' is '-8'"),
        (TOTALS + "A,9,1.5\nB,8,1", "Row 2: 'conversions' is '1.5'"),
        (TOTALS + "A,9,1\nB,8", "Row 3: 'conversions' is empty"),
        (TOTALS + "A,9,1\n,8,1", "Row 3: 'variant' is empty"),
        (TOTALS + "A,9,1\nB,44,700,12", "Row 3 has more cells"),
        (TOTALS + "A,800.000,40.000\nB,8,1", "could be 800 or 800000"),
        (TOTALS + "A,9,1\nB,1000000001,1", "over the limit"),
        (TOTALS + "A,9,1\nB,8,1\na,3,1", "Row 4: the variant 'a' differs from 'A'"),
        (TOTALS + "A,9,1", "two variants"),
        (TOTALS + "".join(f"v{n},9,1\n" for n in range(101)), "Row 102: .* 100 variants"),
        (TOTALS, "no rows"),
        ("metric," + TOTALS + "x,A,9,1\nx,B,9,2\ny,A,9,3", "'metric' tells goals apart"),
        ("variant,people,conversions\nA,800,40\nB,800,56", "name the visitors column"),
        ("variant,users,clicks,clicks\nA,9,1,2\nB,9,1,2", "could be the conversions column"),
        ("variant,users,revenue\nA,9,1\nB,9,1", "one row per visitor"),
        ("side,users,clicks\nA,9,1", "No variant column .* 'side'"),
        (PEOPLE + "1,A,0\n2,B,2", "Row 3: 'converted' is '2'"),
        (PEOPLE + "1,A,0\n,B,1", "Row 3: 'user_id' is empty"),
        (PEOPLE + "1,A,0\n1,B,1", "Every visitor is in two groups"),
        (ORDERS + "1;A;0\n2;B;1.234", "Row 3: .* decimals or thousands"),
        (ORDERS + "1;A;0\n2;B;inf", "Row 3: 'revenue' is 'inf'"),
    ],
    ids=lambda value: value[:12],
)
def test_an_impossible_or_ambiguous_file_is_refused_by_row(text, message):
    with pytest.raises(FileError, match=message):
        read(text)


def test_the_control_is_the_one_named_so_or_else_the_first():
    assert counts(TOTALS + "B,9,1\nControl,8,2") == [("Control", 8, 2), ("B", 9, 1)]
    assert counts(TOTALS + "B,9,1\nA,8,2")[0] == ("B", 9, 1)
    assert counts(TOTALS + "control,9,1\nA,8,2", control="A")[0] == ("A", 8, 2)
    with pytest.raises(FileError, match="No variant is named 'X'"):
        read(TOTALS + "B,9,1\nA,8,2", control="X")


def test_columns_can_be_named_and_the_choice_is_stated():
    text = "Seite,Besucher,clicks,Käufe,date\nA,9,5,1,\nB,8,5,2,"
    columns = Columns(variant="seite", visitors="Besucher", conversions="Käufe", day="none")
    assert counts(text, columns=columns) == [("A", 9, 1), ("B", 8, 2)]
    assert "conversions = 'Käufe'" in notes(text, columns=columns)


def test_visitors_in_two_groups_are_left_out_and_repeats_count_once():
    text = PEOPLE + "1,A,yes\n2,B,no\n1,B,no\n3,A,FALSE\n 3 ,A,1\n4,A,\n"
    assert counts(text) == [("A", 2, 1), ("B", 1, 0)]
    assert "1 visitor seen in two groups or more, such as the one in rows 2 and 4" in notes(text)
    assert "1 repeated row, such as row 6, which repeats row 5" in notes(text)
    assert "1 visitor" in report(text)["health"][1]["message"]


def test_a_visitor_may_be_in_several_experiments():
    analysis = read("test," + PEOPLE + "x,1,A,1\nx,2,B,0\ny,1,B,0\ny,2,A,1\nz,1,A,0")
    found = [(each.key, each.variants, each.conflicts) for each in analysis.experiments]
    assert found == [("x", ["A", "B"], 0), ("y", ["B", "A"], 0)]
    assert "Left out 1 experiment with one variant only: 'z'." in analysis.notes


def test_copies_of_totals_count_once_but_finer_rows_add_up():
    copied, finer = TOTALS + "A,9,1\nB,8,2\nA,9,1", TOTALS + "A,1,0\nA,1,0\nA,1,1\nB,8,2"
    assert counts(copied) == [("A", 9, 1), ("B", 8, 2)]
    assert "row 4, which repeats row 2" in notes(copied)
    assert counts(finer) == [("A", 3, 1), ("B", 8, 2)]
    assert "added up" in notes(finer)


@pytest.mark.parametrize(
    ("cells", "given", "total"),
    [
        (["1.234", "12,5"], {}, 1246.5),
        (["1.234", "12.5"], {}, 13.734),
        (["1,234", "$1,000.50"], {}, 2234.5),
        (["1 234,50 €", "(4,50)"], {}, 1230),
        (["1.234", "2"], {"decimal": ","}, 1236),
        (["1.234", "n/a"], {"decimal": "."}, 1.234),
    ],
)
def test_the_whole_column_decides_the_decimal_mark(cells, given, total):
    text = ORDERS + "".join(f"{n};A;{cell}\n" for n, cell in enumerate(cells)) + "9;B;0"
    assert report(text, **given)["variants"][0]["uncapped_total"] == pytest.approx(total)


def test_a_visitors_orders_add_up_but_a_copied_row_does_not():
    text = "order;" + ORDERS + "a;1;A;20\nb;1;A;20\nb;1;A;20\nc;2;B;50"
    first = report(text)["variants"][0]
    assert (first["visitors"], first["uncapped_total"]) == (1, 40)


def test_one_huge_order_is_capped():
    rows = [f"{n};{'AB'[n % 2]};{50 if n < 20 else 0}" for n in range(60)]
    result = report(ORDERS + "\n".join([*rows, "whale;B;1000000"]))
    assert result["goal"]["cap"] == 50
    assert [v["total"] for v in result["variants"]] == [500, 550]
    assert result["variants"][1]["uncapped_total"] == 1_000_500


@pytest.mark.parametrize(
    "days",
    [
        ("2026-02-02T09:00:00Z", "2026-02-01 10:00", "2026-02-02 23:00"),
        ("02/02/2026", "01/02/2026 9:15", "2/2/2026"),
        ("2/2/26 9:00 PM", "2/1/26", "Feb 2 2026"),
        ("20260202", "20260201", "20260202"),
        ("1770022800", "1769940000", "1770073200"),
        ("46055", "46054.5", "46055.9"),
    ],
)
def test_rows_are_grouped_by_day_in_order(days):
    rows = [f"{day},{n},{'AB'[n % 2]},0" for n, day in enumerate(days)]
    (experiment,) = read("date," + PEOPLE + "\n".join(rows)).experiments
    assert experiment.days == [date(2026, 2, 1), date(2026, 2, 2)]
    assert experiment.sums["visitors"].tolist() == [[0, 1], [2, 0]]


def test_a_shift_of_traffic_during_a_sale_makes_no_winner():
    text = "day," + TOTALS + "1,A,9000,180\n1,B,1000,20\n2,A,1000,100\n2,B,9000,900"
    result = report(text, split="unknown")
    assert result["variants"][1]["lift"] == pytest.approx(0, abs=0.02)
    assert result["verdict"]["winner"] is None


def test_running_totals_are_not_silently_added_up():
    text = "day," + TOTALS + "".join(f"{n},{v},{n}00,{n}\n" for n in range(1, 6) for v in "AB")
    with pytest.raises(FileError, match="cumulative or daily"):
        read(text)
    assert counts(text, cumulative=True) == [("A", 500, 5), ("B", 500, 5)]
    assert counts(text, cumulative=False) == [("A", 1500, 15), ("B", 1500, 15)]


def test_an_uneven_split_raises_the_alarm_unless_it_was_planned():
    text = TOTALS + "A,9000,450\nB,1000,50"
    assert report(text)["verdict"]["state"] == "withheld"
    assert report(text, split="90/10")["health"][0]["ok"]
    assert not report(TOTALS + "A,0,0\nB,500,5\nC,500,5")["health"][0]["ok"]
    with pytest.raises(FileError, match="needs 2 weights"):
        report(text, split="1/2/3")


def test_lower_can_be_better():
    result = report(TOTALS + "A,800,40\nB,800,56", lower_is_better=True)
    expected = summarize([800, 800], [40, 56]).prob_best[::-1]
    np.testing.assert_allclose([v["prob_best"] for v in result["variants"]], expected, atol=1e-6)


def test_any_rows_add_up_as_a_plain_count_would():
    row = st.tuples(st.integers(0, 15), st.sampled_from(["A", 'b,"é"']), st.integers(0, 1))

    @settings(derandomize=True, deadline=None, max_examples=15)
    @given(st.lists(row, max_size=20))
    def check(rows):
        rows = [(98, "A", 0), (99, 'b,"é"', 0), *rows]
        visitors, conversions = Counter(), Counter()
        for visitor in {row[0] for row in rows}:
            own = [row for row in rows if row[0] == visitor]
            if len({row[1] for row in own}) == 1:
                visitors[own[0][1]] += 1
                conversions[own[0][1]] += max(row[2] for row in own)
        text = io.StringIO()
        csv.writer(text).writerows(rows)
        expected = [(key, visitors[key], conversions[key]) for key in ("A", 'b,"é"')]
        assert counts(PEOPLE + text.getvalue()) == expected

    check()


def test_totals_beside_a_column_called_email_are_not_taken_for_two_visitors():
    text = "email,variant,sent,clicks\nWelcome 1,A,1000,40\nWelcome 2,B,1000,56\n"
    with pytest.raises(FileError, match="name 'sent' as the visitors column"):
        read(text)
    assert counts(text, columns=Columns(visitors="sent")) == [("A", 1000, 40), ("B", 1000, 56)]
    assert counts(text, columns=Columns(visitor="email")) == [("A", 1, 1), ("B", 1, 1)]


def test_a_plain_id_is_the_visitor_unless_the_rows_are_totals():
    people = "id,group,converted\n1,A,1\n1,B,0\n2,A,0\n3,B,1\n"
    assert counts(people) == [("A", 1, 0), ("B", 1, 1)]
    assert counts(f"id,{TOTALS}1,A,10,1\n2,B,10,2\n") == [("A", 10, 1), ("B", 10, 2)]


@pytest.mark.parametrize("label", ["Overall", "Gesamtergebnis", "Total général"])
def test_a_row_of_totals_is_no_variant(label):
    assert counts(f"{TOTALS}A,10,1\nB,10,2\n{label},20,3\n") == [("A", 10, 1), ("B", 10, 2)]


@pytest.mark.parametrize(("sizes", "noted"), [((1, 2, 3), True), ((1, 3, 2), False)])
def test_a_few_days_that_never_fall_get_a_note(sizes, noted):
    rows = (f"{day},{v},{n * 100},{n}\n" for day, n in enumerate(sizes) for v in "AB")
    assert ("never fall" in notes(f"day,{TOTALS}{''.join(rows)}")) == noted


@pytest.mark.parametrize(
    ("name", "noted"), [("control.", True), ("**Control**", True), ("b", False)]
)
def test_a_variant_that_differs_only_in_punctuation_is_named(name, noted):
    notes = " ".join(read(f"{TOTALS}control,80,4\nnew,80,5\n{name},80,6").notes)
    assert (f"'control' and {name!r} differ only in punctuation" in notes) == noted


def test_a_report_prints_where_only_ascii_can(monkeypatch):
    monkeypatch.setattr("sys.stdout", terminal := io.TextIOWrapper(io.BytesIO(), "ascii"))
    print_report(report(f"{TOTALS}control,800,40\nété,800,56") | {"experiment": None})
    assert b"?t? " in terminal.buffer.getvalue()
