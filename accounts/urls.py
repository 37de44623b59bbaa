from django.urls import include, path

from accounts.views import welcome

pages = [path("welcome/<token>/", welcome.first_sign_in, name="first_sign_in")]

urlpatterns = [
    path("accounts/", include("allauth.urls")),
    path("", include((pages, "accounts"))),
]
