from io import BytesIO

import openpyxl
import pytest
from django.core.exceptions import ValidationError

from experiments import lifecycle
from experiments.integrations.email import drafts, lists, states, uploads
from experiments.models.campaign import Recipient

ROWS = [("E-mail Address", "First name"), ("zoe@example.com", "Zoë"), ("al@example.com", "")]


def text(delimiter=","):
    return "".join(f"{delimiter.join(row)}\r\n" for row in ROWS)


def workbook():
    book, file = openpyxl.Workbook(), BytesIO()
    for row in ROWS:
        book.active.append(row)
    book.save(file)
    return file.getvalue()


def upload(campaign, content):
    return lists.add_recipients(campaign, BytesIO(content), by="tests")


@pytest.mark.parametrize(
    "content",
    [
        text().encode(),
        text(";").encode("utf-8-sig"),
        text("\t").encode("utf-16"),
        f"Our list\n\n{text()},\n".encode(),
        pytest.param(workbook(), id="xlsx"),
    ],
)
def test_a_list_reads_the_same_however_it_was_saved(make_campaign, content):
    campaign = make_campaign(0)
    upload(campaign, content)
    assert dict(campaign.recipients.values_list("address", "fields")) == {
        "zoe@example.com": {"firstname": "Zoë"},
        "al@example.com": {},
    }


def test_repeats_are_merged_and_bad_rows_are_named(make_campaign):
    campaign = make_campaign("a@example.com\n")
    result = upload(campaign, b"email\nb@example.com\nnobody\nB@EXAMPLE.com\nA@example.com\n")
    assert (result.added, result.repeated, result.skipped) == (1, 2, 1)
    assert result.notes == ["Row 3: 'nobody' is not an email address."]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty"),
        (b"name,city\nAl,Oslo\n", "no column called “email”"),
        (b"email\n" + b"a@example.com\n" * 3 + b'"b@example.com\n', "Row 5"),
        (b"email\n" + b"a@example.com\n" * 6, "at most 5"),
    ],
)
def test_a_faulty_file_adds_nobody(make_campaign, monkeypatch, content, cause):
    monkeypatch.setattr(uploads, "BATCH", 1)
    monkeypatch.setattr(uploads, "MAX_RECIPIENTS", 5)
    with pytest.raises(ValidationError, match=cause):
        upload(make_campaign(0), content)
    assert not Recipient.objects.exists()


def test_a_draft_says_what_it_lacks(make_campaign):
    campaign = make_campaign(0, body="Hi {{ nickname }}")
    with pytest.raises(lifecycle.StateError) as refusal:
        states.send(campaign, by="tests")
    for cause in ("Upload", "“nickname”", "no link", "mail server"):
        assert cause in str(refusal.value)


def test_nothing_changes_once_sending_has_begun(make_campaign, smtp_server):
    campaign = make_campaign()
    states.send(campaign, by="tests")
    with pytest.raises(lifecycle.StateError):
        upload(campaign, b"late@example.com")
    with pytest.raises(lifecycle.StateError):
        drafts.update(campaign, by="tests", format="html")


def test_deleting_a_draft_deletes_its_list(make_campaign):
    lifecycle.delete(make_campaign().experiment, by="tests")
    assert not Recipient.objects.exists()


def test_a_list_is_stored_shuffled_in_the_order_of_sending(make_campaign):
    stored = list(make_campaign(50).recipients.order_by("id").values_list("visitor", "address"))
    assert stored == sorted(stored)
    assert [address for _, address in stored] != [f"p{n}@example.com" for n in range(50)]
