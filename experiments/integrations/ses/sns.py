"""Checking that a message comes from Amazon SNS, and from the project's own topic."""

import base64
import re
from functools import lru_cache
from typing import Literal

import msgspec
from cryptography import x509
from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import padding, rsa
from django.utils import timezone

from experiments.integrations import network

FETCH_SECONDS = 5
_NOTIFICATION = ("Message", "MessageId", "Subject", "Timestamp", "TopicArn", "Type")
_CONFIRMATION = ("Message", "MessageId", "SubscribeURL", "Timestamp", "Token", "TopicArn", "Type")


class ForgedError(Exception):
    pass


class Envelope(msgspec.Struct):
    Type: Literal["Notification", "SubscriptionConfirmation", "UnsubscribeConfirmation"]
    MessageId: str
    TopicArn: str
    Message: str
    Timestamp: str
    SignatureVersion: Literal["1", "2"]
    Signature: str
    SigningCertURL: str
    Subject: str | None = None
    Token: str | None = None
    SubscribeURL: str | None = None


def verify(envelope: Envelope, topic: str) -> None:
    """Raises ForgedError, or OSError if the certificate is out of reach for now."""
    if not topic or envelope.TopicArn != topic:
        raise ForgedError("This is not the topic in the project's mail settings.")
    certificate_path = r"/SimpleNotificationService-[0-9A-Za-z]{32}\.pem"
    if not re.fullmatch(re.escape(_origin(topic)) + certificate_path, envelope.SigningCertURL):
        raise ForgedError("The certificate is not that of SNS in the topic's region.")
    names = _NOTIFICATION if envelope.Type == "Notification" else _CONFIRMATION
    pairs = ((name, getattr(envelope, name)) for name in names)
    signed = "".join(f"{name}\n{value}\n" for name, value in pairs if value is not None)
    algorithm = hashes.SHA1() if envelope.SignatureVersion == "1" else hashes.SHA256()
    try:
        signature = base64.b64decode(envelope.Signature, validate=True)
        _key(envelope.SigningCertURL).verify(
            signature, signed.encode(), padding.PKCS1v15(), algorithm
        )
    except (ValueError, InvalidSignature):
        raise ForgedError("The signature is not valid.") from None


def confirm(envelope: Envelope) -> None:
    url = envelope.SubscribeURL or ""
    if not re.fullmatch(re.escape(_origin(envelope.TopicArn)) + r"/\?[!-~]+", url):
        raise ForgedError("The SubscribeURL is not that of SNS in the topic's region.")
    if (status := network.request("GET", url, FETCH_SECONDS).status) != 200:
        raise OSError(f"SNS answered {status}.")


def _origin(topic: str) -> str:
    """One exact host. A looser pattern would take in S3 buckets, which anyone can name."""
    _, partition, _, region, *_ = topic.split(":")
    return f"https://sns.{region}.amazonaws.com{'.cn' if partition == 'aws-cn' else ''}"


def _key(url: str) -> rsa.RSAPublicKey:
    certificate = fetch_certificate(url)
    key = certificate.public_key()
    if not isinstance(key, rsa.RSAPublicKey) or certificate.not_valid_after_utc < timezone.now():
        raise ForgedError("The certificate has expired, or is of the wrong kind.")
    return key


@lru_cache(maxsize=64)
def fetch_certificate(url: str) -> x509.Certificate:
    answer = network.request("GET", url, FETCH_SECONDS)
    if answer.status >= 500:
        raise OSError(f"SNS answered {answer.status}.")
    return x509.load_pem_x509_certificate(answer.body)
