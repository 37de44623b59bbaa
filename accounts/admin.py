"""The operators' view of accounts. It shows no password, key or second factor."""

from importlib import import_module
from typing import Any

from django.apps import apps
from django.contrib import admin
from django.contrib.auth.views import redirect_to_login
from django.core.exceptions import PermissionDenied, ValidationError
from django.db.models import JSONField, QuerySet
from django.forms import BaseInlineFormSet, ModelForm
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from unfold.admin import ModelAdmin, TabularInline
from unfold.widgets import UnfoldAdminTextareaWidget

from accounts import plans, teams
from accounts.access import UserRequest
from accounts.forms import LinesField
from accounts.models import ApiKey, AuditEntry, Membership, Organisation, Plan, Project, Role, User


def sign_in(request: HttpRequest) -> HttpResponse:
    """The admin's own form would skip the second factor and the limit on attempts."""
    if not request.user.is_authenticated:
        return redirect_to_login(request.GET.get("next", "/admin/"))
    if not admin.site.has_permission(request):
        raise PermissionDenied("The admin is for this install's operators.")
    return redirect("admin:index")


def change_password(request: HttpRequest) -> HttpResponse:
    return redirect("account_change_password")


vars(admin.site).update(login=sign_in, password_change=change_password)
for _app in ("django.contrib.auth", "allauth.account", "allauth.mfa", "allauth.socialaccount"):
    import_module(f"{_app}.admin")
    _models = apps.get_app_config(_app.rpartition(".")[2]).get_models()
    admin.site.unregister([model for model in _models if admin.site.is_registered(model)])


class OperatorAdmin(ModelAdmin):  # type: ignore[misc]
    """Deletes nothing: a cascade from here would pass by the rules and leave raw rows behind."""

    def has_delete_permission(self, request: HttpRequest, obj: object = None) -> bool:
        return False


class ReadOnlyAdmin(OperatorAdmin):
    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: object = None) -> bool:
        return False


@admin.register(User)
class UserAdmin(ModelAdmin):  # type: ignore[misc]
    list_display = ["email", "is_active", "is_staff", "last_login"]
    list_filter = ["is_active", "is_staff"]
    search_fields = ordering = ["email"]
    fields = ["email", "is_active", "is_staff", "last_login"]
    readonly_fields = ["last_login"]

    def save_model(self, request: HttpRequest, user: User, form: Any, change: bool) -> None:
        if not change:
            user.set_unusable_password()
        user.is_superuser = user.is_staff
        user.save()
        if "email" in form.changed_data:
            user.record_email(verified=True)

    def has_delete_permission(self, request: HttpRequest, obj: User | None = None) -> bool:
        if obj and any(map(teams.is_last_owner, obj.memberships.all())):
            return False
        return bool(super().has_delete_permission(request, obj))


class MembershipForms(BaseInlineFormSet):  # type: ignore[type-arg]
    def clean(self) -> None:
        super().clean()
        if any(self.errors) or not self.has_changed():
            return
        kept = [form.cleaned_data for form in self.forms if not form.cleaned_data.get("DELETE")]
        if not any(member.get("role") == Role.OWNER for member in kept):
            raise ValidationError(teams.NEEDS_OWNER)


class MembershipInline(TabularInline):  # type: ignore[misc]
    model = Membership
    formset = MembershipForms
    autocomplete_fields = ["user"]
    extra = 0


@admin.register(Organisation)
class OrganisationAdmin(OperatorAdmin):
    list_display = ["name", "plan", "monthly_visitors", "trial_ends_at", "created_at"]
    list_filter = ["plan"]
    search_fields = ["name", "memberships__user__email"]
    ordering = ["name"]
    readonly_fields = ["monthly_visitors"]
    inlines = [MembershipInline]

    def save_related(self, request: UserRequest, form: Any, formsets: Any, change: bool) -> None:
        super().save_related(request, form, formsets, change)
        changed = form.changed_data + ["members" for members in formsets if members.has_changed()]
        if changed:
            action = f"changed the organisation's {', '.join(changed)}, as an operator"
            form.instance.record(request.user.email, action)
        plans.enforce(form.instance)


@admin.register(Plan)
class PlanAdmin(ModelAdmin):  # type: ignore[misc]
    list_display = ["name", "monthly_visitors", "projects", "seats", "for_trials"]

    def save_model(self, request: HttpRequest, plan: Plan, form: Any, change: bool) -> None:
        plan.save()
        for organisation in plan.organisation_set.all():
            plans.enforce(organisation)


@admin.register(Project)
class ProjectAdmin(OperatorAdmin):
    list_display = ["name", "organisation", "public_key", "enrolling", "created_at"]
    search_fields = ["name", "organisation__name", "public_key"]
    ordering = ["name"]
    autocomplete_fields = ["organisation"]

    def get_readonly_fields(self, request: HttpRequest, obj: Project | None = None) -> list[str]:
        return ["organisation", "public_key", "enrolling"] if obj else ["public_key"]

    def formfield_for_dbfield(self, db_field: Any, request: HttpRequest, **kwargs: Any) -> Any:
        if isinstance(db_field, JSONField):
            widget = UnfoldAdminTextareaWidget(attrs={"rows": 3})
            return LinesField(required=False, help_text=db_field.help_text, widget=widget)
        return super().formfield_for_dbfield(db_field, request, **kwargs)

    def save_model(
        self, request: UserRequest, project: Project, form: ModelForm[Project], change: bool
    ) -> None:
        project.save()
        if changed := ", ".join(form.changed_data):
            action = f"changed the project's {changed}, as an operator"
            AuditEntry.record(project, request.user.email, action)


@admin.register(ApiKey)
class ApiKeyAdmin(ReadOnlyAdmin):
    list_display = fields = ["name", "prefix", "project", "can_write", "created_at", "revoked_at"]
    search_fields = ["name", "prefix", "project__name"]
    actions = ["revoke"]

    @admin.action(description="Revoke the selected keys")
    def revoke(self, request: UserRequest, keys: QuerySet[ApiKey]) -> None:
        for key in keys:
            key.revoke(request.user.email)


@admin.register(AuditEntry)
class AuditEntryAdmin(ReadOnlyAdmin):
    list_display = ["created_at", "organisation", "project", "actor", "action"]
    list_select_related = ["organisation", "project"]
    search_fields = ["actor", "action", "organisation__name"]
