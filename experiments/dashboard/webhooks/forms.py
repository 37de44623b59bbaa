from django import forms

from experiments.models.webhook import Webhook

EVENTS = {
    "experiment.started": "An experiment starts",
    "experiment.verdict": "A verdict arrives",
    "experiment.graduated": "A bandit graduates",
    "experiment.health_alert": "A check fails, or a guardrail is harmed",
    "experiment.finished": "An experiment finishes",
    "experiment.weights_changed": "Weights change, which a busy bandit does often",
}


class NewWebhookForm(forms.Form):
    url = forms.CharField(label="URL", max_length=2_000, widget=forms.URLInput)
    format = forms.ChoiceField(choices=Webhook.Format.choices)
    events = forms.MultipleChoiceField(
        label="Send when",
        choices=list(EVENTS.items()),
        initial=list(EVENTS)[:-1],
        widget=forms.CheckboxSelectMultiple,
    )


class WebhookForm(NewWebhookForm):
    enabled = forms.BooleanField(label="This webhook is on", required=False)
