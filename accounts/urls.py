from django.urls import URLPattern, URLResolver, include, path

from accounts.views import invitations, keys, projects, records, team, welcome

settings_pages = [
    path("", projects.project_settings, name="project_settings"),
    path("keys/", keys.keys, name="keys"),
    path("keys/public/rotate/", keys.rotate_public_key, name="rotate_public_key"),
    path("keys/<int:key_id>/rotate/", keys.rotate_key, name="rotate_key"),
    path("keys/<int:key_id>/revoke/", keys.revoke_key, name="revoke_key"),
    path("team/", team.team, name="team"),
    path("team/rename/", team.rename, name="rename"),
    path("team/<int:member_id>/role/", team.change_role, name="change_role"),
    path("team/<int:member_id>/remove/", team.remove_member, name="remove_member"),
    path("invitations/<int:invitation_id>/withdraw/", team.withdraw, name="withdraw"),
    path("usage/", records.usage, name="usage"),
    path("audit/", records.audit_log, name="audit_log"),
]
pages: list[URLPattern | URLResolver] = [
    path("welcome/<token>/", welcome.first_sign_in, name="first_sign_in"),
    path("invitation/<token>/", invitations.invitation, name="invitation"),
    path("accounts/", welcome.profile, name="profile"),
    path("accounts/finish/", welcome.finish_account, name="finish_account"),
    path("accounts/start/", projects.start, name="start"),
    path("o/<int:organisation_id>/projects/new/", projects.new_project, name="new_project"),
    path("o/<int:organisation_id>/leave/", team.leave, name="leave"),
    path("p/<int:project_id>/settings/", include(settings_pages)),
]

urlpatterns = [
    path("", include((pages, "accounts"))),
    path("accounts/", include("allauth.urls")),
]
