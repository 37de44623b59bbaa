from allauth.mfa.models import Authenticator
from allauth.mfa.recovery_codes.internal.auth import RecoveryCodes

from accounts import encryption
from accounts.models import User
from experiments.integrations import vault
from experiments.integrations.email import mailers
from experiments.integrations.webhooks import endpoints
from tests.accounts.helpers import add_authenticator, code_for


def test_secrets_are_lost_under_a_new_key_until_they_are_moved_to_it(project, settings):
    mailer = mailers.save(project, by="tests", host="smtp.example", username="u", password="p")
    webhook = endpoints.save(project, by="tests", url="https://hooks.example/")
    secret, old_key = endpoints.secret_of(webhook), settings.SECRET_KEY
    settings.SECRET_KEY = "another-" * 8
    assert endpoints.secret_of(webhook) is None
    for key in ("a wrong key", old_key, old_key):
        vault.rekey(key)
    mailer.refresh_from_db()
    webhook.refresh_from_db()
    assert (encryption.decrypt(mailer.password), endpoints.secret_of(webhook)) == ("p", secret)


def test_second_factors_are_encrypted_and_move_to_a_new_key(db, settings):
    user = User.objects.create_user("ada@example.com")
    secret, old_key = add_authenticator(user), settings.SECRET_KEY
    recovery_code = RecoveryCodes.activate(user).get_unused_codes()[0]
    assert secret not in str(list(Authenticator.objects.values()))

    def accepted():
        app, codes = (each.wrap() for each in Authenticator.objects.order_by("id"))
        return [app.validate_code(code_for(secret)), codes.validate_code(recovery_code)]

    settings.SECRET_KEY = "another-" * 8
    assert accepted() == [False, False]
    vault.rekey(old_key)
    assert accepted() == [True, True]
