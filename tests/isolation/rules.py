"""Every URL that Django serves, with the rule that it declares."""

from dataclasses import dataclass

from django.urls import URLResolver, get_resolver
from django.utils.regex_helper import normalize

from accounts.access import Rule, rule_of

# Views of libraries carry no decorator of ours, so their rules are declared here.
LIBRARY_VIEWS = {
    "public": """account_login account_logout account_inactive account_signup
        account_email_verification_sent account_reset_password account_reset_password_done
        account_reset_password_from_key_done socialaccount_login_cancelled
        socialaccount_login_error openid_connect_login""",
    "token": """account_confirm_email account_reset_password_from_key account_confirm_login_code
        mfa_authenticate socialaccount_signup openid_connect_callback openid_connect_logout
        openid_connect_logout_callback openid_connect_backchannel_logout""",
    "signed_in": """account_reauthenticate account_request_reauthentication_code
        account_confirm_reauthentication_code account_email account_change_password
        account_set_password mfa_index mfa_reauthenticate mfa_activate_totp mfa_deactivate_totp
        mfa_view_recovery_codes mfa_generate_recovery_codes mfa_download_recovery_codes
        socialaccount_connections""",
}
LIBRARY_RULES = {name: Rule(k) for k, names in LIBRARY_VIEWS.items() for name in names.split()}

# Parameters that name nothing of a tenant's.
CONSTANTS = {
    "table": "results",
    "format": "csv",
    "extension": "csv",
    "step": "pause",
    "number": 1,
    "position": 0,
    "token": "made-up",
    "uidb36": "1",
    "provider_id": "sso",
    "app_label": "accounts",
    "content_type_id": 1,
    "object_id": 1,
    "url": "nowhere",
}


@dataclass(frozen=True)
class Url:
    template: str  # Such as /p/%(project_id)s/.
    parameters: list[str]
    name: str | None
    rule: Rule | None

    def path(self, values):
        missing = set(self.parameters) - set(values)
        assert not missing, (
            f"{self.template}: give {missing} a value in tests/isolation/conftest.py"
        )
        return self.template % values


def walk(resolver=None, prefix="/"):
    for entry in (resolver or get_resolver()).url_patterns:
        regex = prefix + entry.pattern.regex.pattern.removeprefix("^")
        if isinstance(entry, URLResolver):
            yield from walk(entry, regex)
        else:
            yield Url(*normalize(regex)[0], entry.name, _rule(entry, regex))


def urls(*kinds):
    return [url for url in walk() if url.rule and url.rule.kind in kinds]


def _rule(entry, regex):
    if regex.startswith("/admin/"):
        return Rule("public" if entry.name == "logout" else "operator")
    redirects_to = getattr(entry.callback, "view_initkwargs", {}).get("pattern_name")
    if redirects_to in LIBRARY_RULES:
        return Rule("public")
    return rule_of(entry.callback) or LIBRARY_RULES.get(entry.name)
