from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse
from playwright.sync_api import expect

from experiments.dashboard.files import upload
from tests.support.axe import assert_accessible

GERMAN = "test;Seite;users;clicks\nx;alt;1.800;40\nx;neu;1.800;56\ny;alt;900;7\ny;<b>neu;900;9\n"


def choose_file(page, text):
    file = {"name": "results.csv", "mimeType": "text/csv", "buffer": text.encode("utf-16")}
    page.get_by_label("CSV or Excel file").set_input_files(file)


def test_a_user_names_a_column_and_browses_experiments_with_one_choice_of_file(
    signed_in_page, project
):
    page = signed_in_page
    page.goto(reverse("upload", args=[project.pk]))
    result = page.get_by_role("main")
    choose_file(page, GERMAN)
    expect(result).to_contain_text("No variant column was recognised")
    page.get_by_label("Variant column").select_option("Seite")
    page.get_by_role("button", name="Analyse").press("Enter")
    expect(result).to_contain_text("“x”, one of 2 experiments")
    expect(result).to_contain_text("1,800")
    page.get_by_label("Experiment to show").select_option("y")
    expect(result).to_contain_text("<b>neu")
    assert_accessible(page)

    choose_file(page, "variant,visitors,conversions\na,9,1\nb,8,10")
    expect(result).to_contain_text("Row 3: 10 conversions of 8 visitors")
    expect(page.locator("#progress")).to_be_hidden()


def test_a_missing_empty_or_large_file_is_refused_with_the_cause(signed_in, project, monkeypatch):
    def send(**data):
        return signed_in.post(reverse("upload", args=[project.pk]), data).text

    monkeypatch.setattr(upload, "MAX_MEGABYTES", 1)
    assert "required" in send()
    assert "is empty" in send(file=SimpleUploadedFile("a.csv", b""))
    assert "limit of 1 MB" in send(file=SimpleUploadedFile("a.csv", b"a,b\n" * 800_000))
