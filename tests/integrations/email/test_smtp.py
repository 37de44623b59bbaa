import ssl

import pytest
from aiosmtpd.smtp import AuthResult
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import ed25519
from django.core.exceptions import ValidationError
from django.urls import reverse

from experiments.integrations import network
from experiments.integrations.email import mailers, states
from tests.support.mail import Inbox, certificate, serving, use, work

PASSWORD = "a secret/password"
pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning:aiosmtpd")


@pytest.fixture
def pem(tmp_path):
    key, encoding = ed25519.Ed25519PrivateKey.generate(), serialization.Encoding.PEM
    private = key.private_bytes(
        encoding, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
    )
    (path := tmp_path / "server.pem").write_bytes(private + certificate(key).public_bytes(encoding))
    return path


@pytest.fixture
def trusted(pem, monkeypatch):
    monkeypatch.setattr(network, "tls", lambda: ssl.create_default_context(cafile=pem))


@pytest.fixture
def send(project, settings, make_campaign, pem):
    def send(security="starttls", offers="tls_context", password=PASSWORD):
        def check(server, session, envelope, mechanism, data):
            return AuthResult(success=data.password == PASSWORD.encode(), handled=False)

        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.load_cert_chain(pem)
        options = {"authenticator": check, "auth_require_tls": False}
        with serving(Inbox(), **options, **({offers: context} if offers else {})) as inbox:
            use(project, settings, inbox, security=security, username="u", password=password)
            states.send(campaign := make_campaign(), by="tests")
            work(campaign)
        return campaign, inbox.addresses

    return send


@pytest.mark.parametrize("how", [("starttls", "tls_context"), ("tls", "ssl_context")])
def test_mail_goes_over_tls_with_a_password(send, trusted, how):
    campaign, arrived = send(*how)
    assert (campaign.status, len(arrived)) == ("done", 3)


@pytest.mark.parametrize(
    ("options", "cause"), [({"password": "wrong"}, "535"), ({"offers": None}, "STARTTLS")]
)
def test_a_wrong_setting_pauses_the_campaign_and_says_why(send, trusted, options, cause):
    campaign, arrived = send(**options)
    assert (campaign.status, arrived) == ("paused", [])
    assert cause in campaign.problem


def test_an_untrusted_certificate_gets_no_password(send):
    campaign, arrived = send()
    assert (campaign.status, arrived) == ("paused", [])
    assert "certificate" in campaign.problem


def test_a_password_is_not_readable_shown_or_carried_to_another_host(project, signed_in):
    mailer = mailers.save(project, by="", host="smtp.example", username="u", password=PASSWORD)
    assert PASSWORD not in mailer.password
    page = signed_in.get(reverse("mail-server", args=[project.pk])).text
    assert PASSWORD not in page
    assert mailer.password not in page
    assert mailers.save(project, by="", rate=14).password == mailer.password
    with pytest.raises(ValidationError, match="Enter the password"):
        mailers.save(project, by="", host="elsewhere.example")
    with pytest.raises(ValidationError, match="unencrypted"):
        mailers.save(project, by="", security="none", password=PASSWORD)
