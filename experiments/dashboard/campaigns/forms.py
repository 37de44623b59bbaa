from collections.abc import Sequence
from io import BytesIO
from string import ascii_lowercase
from typing import IO, Any

from django import forms
from django.http import QueryDict

from accounts.models import Project
from experiments.dashboard.forms.fields import ScheduleField, TextField, cards
from experiments.integrations.email import drafts, tracking, uploads
from experiments.models.campaign import Campaign, Mailer, Recipient

MODES = {
    "thompson": ("Send more of what works", "Each wave favours the variants that did best so far."),
    "fixed": ("Split evenly", "Every variant goes to the same share, to measure the difference."),
}
CHANNELS = {
    "smtp": ("Liftwise", "Through this project's own mail server, such as Amazon SES."),
    "export": ("Another sender", "Download each wave as a file that says who gets what."),
}


class CampaignForm(forms.Form):
    name = forms.CharField(max_length=200, help_text="Recipients do not see it.")
    channel = cards("Who sends it", CHANNELS, initial="smtp")
    from_name = forms.CharField(required=False, max_length=100)
    from_address = forms.CharField(required=False, widget=forms.EmailInput)
    reply_to = forms.CharField(label="Reply to (optional)", required=False, widget=forms.EmailInput)
    format = forms.ChoiceField(label="Bodies are written in", choices=Campaign.Format.choices)
    mode = cards("How to split", MODES, initial="thompson")
    goal = forms.ChoiceField(help_text="Opens mislead, since mail apps fetch images unasked.")
    wave_count = forms.IntegerField(
        label="Waves", initial=5, help_text="Each larger than the last."
    )
    wave_hours = forms.FloatField(
        label="Hours between waves", initial=2, help_text="When Liftwise sends."
    )

    def __init__(self, data: QueryDict | None, project: Project, source: Campaign | None) -> None:
        super().__init__(data, initial=drafts.settings_of(source) if source else None)
        goals = {tracking.CLICK: "Email click", tracking.OPEN: "Email open"}
        goals |= {goal.key: str(goal) for goal in project.goals.exclude(key=tracking.UNSUBSCRIBE)}
        self.fields["goal"].choices = list(goals.items())  # type: ignore[attr-defined]


class MessageForm(forms.Form):
    subject = forms.CharField(required=False, max_length=300)
    body = TextField(rows=8, code=True)


def message_forms(data: QueryDict | None, source: Campaign | None) -> list[MessageForm]:
    """One for each variant. What a variant shares with the first is left empty."""
    if data is not None:
        count = sum(f"v{index}-subject" in data for index in range(drafts.MAX_VARIANTS))
        return [MessageForm(data, prefix=f"v{index}") for index in range(max(count, 2))]
    first, *others = drafts.messages_of(source) if source else [{}, {}]
    shown = [first, *({k: v for k, v in each.items() if v != first[k]} for each in others)]
    return [MessageForm(initial=each, prefix=f"v{index}") for index, each in enumerate(shown)]


def written(rows: Sequence[MessageForm]) -> list[MessageForm]:
    return [row for row in rows if row is rows[0] or any(row.cleaned_data.values())]


def as_variants(rows: Sequence[MessageForm]) -> list[dict[str, Any]]:
    return [
        {"key": key, **row.cleaned_data} for key, row in zip(ascii_lowercase, rows, strict=False)
    ]


class ListForm(forms.Form):
    file = forms.FileField(
        label="CSV or Excel file",
        help_text=f"With a column called email. Up to {uploads.MAX_RECIPIENTS:,} rows "
        f"and {uploads.MAX_BYTES // 10**6} MB.",
    )


class SuppressForm(forms.Form):
    addresses = TextField(help_text="One on each line.")
    file = forms.FileField(label="Or a CSV or Excel file", required=False)

    def source(self) -> IO[bytes]:
        file = self.cleaned_data["file"]
        return file.file if file else BytesIO(self.cleaned_data["addresses"].encode("utf-8-sig"))


class SearchForm(forms.Form):
    address = forms.CharField(required=False, widget=forms.SearchInput)


class RecipientSearchForm(SearchForm):
    status = forms.ChoiceField(required=False, choices=[("", "Any"), *Recipient.Status.choices])


class SendForm(forms.Form):
    at = ScheduleField(label="Start later (optional)", required=False)


class MailerForm(forms.ModelForm[Mailer]):
    password = forms.CharField(
        required=False,
        max_length=1_000,
        strip=False,
        widget=forms.PasswordInput({"autocomplete": "new-password"}),
        help_text="Stored encrypted and never shown. Leave it empty to keep the stored one.",
    )

    class Meta:
        model = Mailer
        fields = ["host", "port", "security", "username", "rate", "configuration_set", "topic"]
