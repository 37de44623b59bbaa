"""The parts of SES's JSON that matter here. Events have `eventType`; notifications do not."""

from datetime import datetime
from typing import Annotated

import msgspec

Time = Annotated[datetime, msgspec.Meta(tz=True)]


class Shape(msgspec.Struct, rename="camel"):
    pass


class Header(Shape):
    name: str
    value: str


class Mail(Shape):
    timestamp: Time
    message_id: str
    destination: list[str] = []
    headers: list[Header] = []
    tags: dict[str, list[str]] = {}


class Addressee(Shape):
    email_address: str


class Bounce(Shape):
    bounce_type: str
    bounced_recipients: list[Addressee]


class Complaint(Shape):
    complained_recipients: list[Addressee]
    complaint_feedback_type: str | None = None


class Engagement(Shape):
    timestamp: Time
    user_agent: str = ""
    link: str = ""


class Preferences(Shape):
    unsubscribe_all: bool = False


class Subscription(Shape):
    new_topic_preferences: Preferences


class Report(Shape):
    mail: Mail
    event_type: str = ""
    notification_type: str = ""
    bounce: Bounce | None = None
    complaint: Complaint | None = None
    open: Engagement | None = None
    click: Engagement | None = None
    subscription: Subscription | None = None

    @property
    def kind(self) -> str:
        return self.event_type or self.notification_type
