"""Fixtures: a real SMTP server and a webhook receiver on loopback, and campaigns to send."""

import contextlib
import email
import email.policy
import re
import threading
from datetime import timedelta
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from io import BytesIO
from ipaddress import ip_address

import pytest
from aiosmtpd.controller import Controller
from cryptography import x509
from django.utils import timezone

from experiments.integrations.email import drafts, lists, mailers, sending, tracking
from experiments.models.campaign import Campaign, Hit
from tests.support.processes import free_port

BODY = "Hello {{ first name | there }},\n\nSee https://shop.example/sale?utm_source=mail#top."


class Inbox:
    """`at_rcpt` and `at_data` take an address and may return a reply in place of 250."""

    def __init__(self):
        self.port = free_port()
        self.envelopes = []
        self.at_rcpt = self.at_data = lambda address: None

    async def handle_RCPT(self, server, session, envelope, address, options):
        if reply := self.at_rcpt(address):
            return reply
        envelope.rcpt_tos.append(address)
        return "250 OK"

    async def handle_DATA(self, server, session, envelope):
        reply = self.at_data(envelope.rcpt_tos[0])
        if reply in (None, "hang up"):
            self.envelopes.append(envelope)
        if reply == "hang up":
            server.transport.abort()
        return reply or f"250 Ok ses-id-{len(self.envelopes)}"

    @property
    def addresses(self):
        return [address for envelope in self.envelopes for address in envelope.rcpt_tos]

    def message(self, index=0):
        return parse(self.envelopes[index].content)

    def link(self, action, index=0):
        text = self.message(index).get_body("html").get_content()
        return re.search(rf"http[^\"]+/e/e_\w+/{action}/\w+", text)[0]


def parse(raw):
    return email.message_from_bytes(raw, policy=email.policy.default)


@contextlib.contextmanager
def serving(inbox, **options):
    controller = Controller(
        inbox, "127.0.0.1", inbox.port, server_hostname="test", ready_timeout=60, **options
    )
    controller.start()
    try:
        yield inbox
    finally:
        controller.stop()


def certificate(key, algorithm=None):
    """Self-signed, for 127.0.0.1."""
    name, now = x509.Name.from_rfc4514_string("CN=test"), timezone.now()
    valid = now - timedelta(days=1), now + timedelta(days=1)
    builder = x509.CertificateBuilder(name, name, key.public_key(), 1, *valid)
    names = x509.SubjectAlternativeName([x509.IPAddress(ip_address("127.0.0.1"))])
    return builder.add_extension(names, critical=False).sign(key, algorithm)


def use(project, settings, inbox, **fields):
    settings.LIFTWISE_PRIVATE_HOSTS = [*settings.LIFTWISE_PRIVATE_HOSTS, f"127.0.0.1:{inbox.port}"]
    fields = {"security": "none", "rate": 100_000} | fields
    mailers.save(project, by="tests", host="127.0.0.1", port=inbox.port, **fields)


@pytest.fixture
def smtp_server(project, settings):
    with serving(Inbox()) as inbox:
        use(project, settings, inbox)
        yield inbox


@pytest.fixture
def make_campaign(project):
    """A draft. `recipients` is a number of them, or a file's text."""

    def make(recipients=3, body=BODY, subjects=("Sale", "Hi"), project=project, **fields):
        variants = [
            {"key": "abcdef"[n], "subject": s, "body": body} for n, s in enumerate(subjects)
        ]
        fields = {"name": "Spring", "from_address": "shop@example.com", "wave_count": 1} | fields
        campaign = drafts.create(project, by="tests", variants=variants, **fields)
        if isinstance(recipients, int):
            rows = (f"p{number}@example.com,Pat {number}\n" for number in range(recipients))
            recipients = "".join(["email,First name\n", *rows]) if recipients else ""
        if recipients:
            lists.add_recipients(campaign, BytesIO(recipients.encode()), by="tests")
        return campaign

    return make


def work(campaign, turns=1):
    """The sender's next turns, without the rests between them."""
    for _ in range(turns):
        Campaign.objects.filter(status="sending").update(due_at=timezone.now())
        sending.send_due(campaign.experiment.project_id)
    campaign.refresh_from_db()


def statuses(campaign):
    return dict(campaign.recipients.values_list("address", "status"))


def an_hour_passes(campaign):
    campaign.recipients.update(sent_at=timezone.now() - timedelta(hours=1))


def settle():
    Hit.objects.update(stored_at=timezone.now() - tracking.SETTLED)
    tracking.settle_clicks()


class Receiver(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.requests = []
        self.answer = lambda path: (204, {})


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        self.server.requests.append((self.path, dict(self.headers), body))
        status, headers = self.server.answer(self.path)
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()

    def log_message(self, *_):
        pass


@pytest.fixture
def receiver(settings):
    with Receiver() as served:
        allowed = f"127.0.0.1:{served.server_port}"
        settings.LIFTWISE_PRIVATE_HOSTS = [*settings.LIFTWISE_PRIVATE_HOSTS, allowed]
        threading.Thread(target=served.serve_forever, args=(0.01,), daemon=True).start()
        yield served
        served.shutdown()
