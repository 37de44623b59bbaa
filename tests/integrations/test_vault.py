from experiments.integrations import vault
from experiments.integrations.email import mailers
from experiments.integrations.webhooks import endpoints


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
    assert (vault.decrypt(mailer.password), endpoints.secret_of(webhook)) == ("p", secret)
