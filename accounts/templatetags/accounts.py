from django import template
from django.conf import settings

from accounts import onboarding, plans
from accounts.models import Organisation

register = template.Library()
register.simple_tag(onboarding.anyone_can_sign_in)
register.simple_tag(plans.why_not_enrolling)


@register.simple_tag
def sends_mail() -> bool:
    return settings.SENDS_MAIL


@register.simple_tag
def signup_is_open() -> bool:
    return settings.ACCOUNT_SIGNUP_ENABLED


@register.simple_tag
def visitors_meter(organisation: Organisation) -> plans.Meter | None:
    return plans.meters(organisation)["visitors"] if organisation.plan_id else None
