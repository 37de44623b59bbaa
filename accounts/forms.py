from datetime import date
from functools import cache
from typing import Any

from babel.core import get_global
from babel.numbers import get_currency_name, get_territory_currencies
from django import forms
from django.contrib.auth.password_validation import validate_password

from accounts.models import Membership, Organisation, Project, User
from accounts.models.project import time_zones


class LinesField(forms.CharField):
    """A list of strings, typed one a line."""

    widget = forms.Textarea(attrs={"rows": 3, "spellcheck": "false"})

    def prepare_value(self, value: object) -> object:
        return "\n".join(value) if isinstance(value, list) else value

    def to_python(self, value: object) -> Any:
        return (super().to_python(value) or "").replace(",", " ").split()

    def run_validators(self, value: list[str]) -> None:
        super().run_validators(" ".join(value))


def new_password_field() -> forms.CharField:
    return forms.CharField(
        strip=False,
        widget=forms.PasswordInput(attrs={"autocomplete": "new-password"}),
        validators=[validate_password],
        help_text="At least 8 characters, and not a common password.",
    )


@cache
def _currencies() -> list[tuple[str, str]]:
    territories = get_global("territory_currencies")
    codes = {
        code for place in territories for code in get_territory_currencies(place, date.today())
    }
    return [(code, f"{code}: {get_currency_name(code, locale='en')}") for code in sorted(codes)]


class NewProjectForm(forms.ModelForm[Project]):
    time_zone = forms.ChoiceField(
        choices=lambda: [(zone, zone.replace("_", " ")) for zone in time_zones()],
        initial="UTC",
        help_text="Times are shown and typed in this zone.",
    )
    currency = forms.ChoiceField(
        choices=_currencies, initial="USD", help_text="Of the values that goals report."
    )
    requires_consent = forms.TypedChoiceField(
        label="Must visitors consent first?",
        choices=[
            (True, "Yes: wait until my site calls liftwise.consent(true)"),
            (False, "No: start on the first page view"),
        ],
        coerce=lambda choice: choice == "True",
        widget=forms.RadioSelect,
        help_text="Liftwise keeps an id in the browser. In the EU and UK that often needs consent.",
    )

    class Meta:
        model = Project
        fields = ["name", "time_zone", "currency", "requires_consent"]
        labels = {"name": "Project name"}


class NewOrganisationForm(NewProjectForm):
    organisation_name = forms.CharField(max_length=100, help_text="Your company or team.")

    field_order = ["organisation_name"]


class ProjectForm(NewProjectForm):
    allowed_origins = LinesField(
        required=False,
        help_text="Sites that may report visitors, one a line, such as https://www.example.com. "
        "With and without www are two sites. While this is empty, any site may.",
    )
    domains = LinesField(
        label="Linked domains",
        required=False,
        help_text="Domains across which a visitor stays one visitor, such as example.com.",
    )

    class Meta(NewProjectForm.Meta):
        fields = ["name", "allowed_origins", "domains", "time_zone", "currency", "requires_consent"]


class OrganisationForm(forms.ModelForm[Organisation]):
    class Meta:
        model = Organisation
        fields = ["name"]
        labels = {"name": "Organisation name"}


class KeyForm(forms.Form):
    name = forms.CharField(max_length=100, help_text="Where it is used, such as “Checkout”.")
    access = forms.ChoiceField(
        choices=[
            ("write", "Read and write: decide, report events and change experiments"),
            ("read", "Read only: experiments and reports"),
        ],
        initial="write",
        widget=forms.RadioSelect,
    )


class InvitationForm(forms.Form):
    email = forms.EmailField(max_length=254)

    def __init__(self, sender: Membership, *args: Any) -> None:
        super().__init__(*args)
        self.fields["role"] = forms.ChoiceField(
            initial="editor", choices=[(role, role.title()) for role in sender.grantable_roles()]
        )


class PasswordForm(forms.Form):
    password = new_password_field()


class FirstOperatorForm(forms.ModelForm[User]):
    new_password = new_password_field()

    class Meta:
        model = User
        fields = ["email"]
