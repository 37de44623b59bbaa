from tests.support.mail import make_campaign, receiver, smtp_server  # noqa: F401
