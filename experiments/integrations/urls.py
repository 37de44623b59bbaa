from django.urls import path

from experiments.integrations.email import views as email
from experiments.integrations.ses import views as ses

urlpatterns = [
    path("e/test", email.test_link, name="email-test-link"),
    path("e/<path:token>", email.follow, name="email-link"),
    path("ses/<slug:public_key>", ses.receive, name="ses-events"),
]
