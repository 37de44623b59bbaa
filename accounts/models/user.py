from typing import ClassVar

from django.contrib.auth.base_user import AbstractBaseUser, BaseUserManager
from django.contrib.auth.models import PermissionsMixin
from django.db import models

from accounts.models.project import Project

# Stands in until the first operator gives an address. No mail can reach a .invalid domain.
PLACEHOLDER_EMAIL = "operator@liftwise.invalid"


class UserManager(BaseUserManager["User"]):
    def create_user(
        self, email: str, password: str | None = None, *, verified: bool = True, **flags: bool
    ) -> "User":
        user = User(email=email, **flags)
        user.set_password(password)
        user.full_clean()
        user.save()
        user.record_email(verified=verified)
        return user

    def create_superuser(self, email: str, password: str | None = None) -> "User":
        return self.create_user(email, password, is_staff=True, is_superuser=True)


class User(AbstractBaseUser, PermissionsMixin):
    email = models.EmailField(unique=True)
    is_active = models.BooleanField(default=True)
    is_staff = models.BooleanField("operator", default=False, help_text="Can enter the admin.")

    objects: ClassVar[UserManager] = UserManager()

    USERNAME_FIELD = EMAIL_FIELD = "email"

    def clean(self) -> None:
        self.email = self.email.lower()

    @property
    def is_placeholder(self) -> bool:
        return self.email == PLACEHOLDER_EMAIL

    def projects(self) -> models.QuerySet[Project]:
        """The projects that this user may see, the demo last."""
        mine = Project.objects.filter(organisation__memberships__user=self)
        return mine.select_related("organisation").order_by("is_demo", "organisation_id", "pk")

    def record_email(self, *, verified: bool) -> None:
        """Make `email` the one address that allauth knows this user by."""
        from allauth.account.models import EmailAddress  # Its models need this one loaded first.

        EmailAddress.objects.filter(user=self).delete()
        EmailAddress.objects.create(user=self, email=self.email, primary=True, verified=verified)
