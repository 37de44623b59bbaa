import re

from django import forms
from django.core.exceptions import ValidationError
from django.core.files.uploadedfile import UploadedFile

from experiments.dashboard.forms.fields import cards
from experiments.integrations.files.errors import FileError
from experiments.integrations.files.table import open_table
from experiments.models.fields import MAX_ID_LENGTH, UNSTORABLE
from experiments.models.ranking import MAX_ITEMS, MAX_NAME_LENGTH

Items = dict[str, str | None]

MAX_FILE_BYTES = 20_000_000
KEY_COLUMNS = ["key", "item", "item id", "sku", "product id", "id"]
NAME_COLUMNS = ["name", "title", "item name", "product name"]
CALLERS = {
    "server": ("Your server", "It asks for each list with a secret key."),
    "app": ("An app or a page", "It asks for each list with the public key."),
}


class ItemsForm(forms.Form):
    items = forms.CharField(
        required=False,
        widget=forms.Textarea({"rows": 6, "placeholder": "mug-blue, Blue mug\nteapot, Teapot"}),
        help_text="One a line: the key that your code uses, then a comma and a name if you like.",
    )
    file = forms.FileField(
        label="Or a file",
        required=False,
        help_text=f"CSV or Excel, with the columns key and name. Up to {MAX_ITEMS:,} items.",
    )

    def clean_items(self) -> Items:
        items: Items = {}
        for number, line in enumerate(self.cleaned_data["items"].splitlines(), 1):
            if line.strip():
                key, name = [*re.split("\t" if "\t" in line else ",", line, maxsplit=1), ""][:2]
                _add(items, f"Line {number}", key.strip(), name.strip())
        return items

    def clean_file(self) -> Items:
        upload = self.cleaned_data["file"]
        try:
            return _read(upload) if upload else {}
        except FileError as error:
            raise ValidationError(str(error)) from error

    @property
    def all_items(self) -> Items:
        return {**self.cleaned_data["file"], **self.cleaned_data["items"]}


class MoreItemsForm(ItemsForm):
    replace = forms.BooleanField(label="Remove all other items", required=False)

    def clean(self) -> None:
        if not self.errors and not self.all_items:
            self.add_error("items", "Enter at least one item, or choose a file.")


class RankingForm(ItemsForm):
    name = forms.CharField(
        max_length=200, widget=forms.TextInput({"placeholder": "Recommended products"})
    )
    goal = forms.CharField(
        max_length=64,
        initial="click",
        help_text="The key of the event that your code reports with an item. A new one is created.",
    )
    assigned_by = cards("Who asks for the lists", CALLERS, initial="server")

    field_order = ["name", "goal", "assigned_by"]


def _read(upload: UploadedFile) -> Items:
    items: Items = {}
    assert upload.file
    with open_table(upload.file, KEY_COLUMNS, max_bytes=MAX_FILE_BYTES) as table:
        key, name = table.find(KEY_COLUMNS), table.find(NAME_COLUMNS)
        if key is None:
            raise ValidationError(f"Name the column of keys one of: {', '.join(KEY_COLUMNS)}.")
        for number, row in table.rows():
            _add(items, f"Row {number}", row[key], row[name] if name else "")
    return items


def _add(items: Items, where: str, key: str, name: str) -> None:
    if not 0 < len(key) <= MAX_ID_LENGTH:
        raise ValidationError(f"{where} needs a key of 1 to {MAX_ID_LENGTH} characters.")
    if len(name) > MAX_NAME_LENGTH:
        raise ValidationError(f"{where} has a name of over {MAX_NAME_LENGTH} characters.")
    if UNSTORABLE.search(key + name):
        raise ValidationError(f"{where} holds a NUL character.")
    items[key] = name or items.get(key)
    if len(items) > MAX_ITEMS:
        raise ValidationError(f"A ranking has at most {MAX_ITEMS:,} items.")
