from django.db import models

from accounts.models.project import Project


class AuditEntry(models.Model):
    """Who changed what."""

    organisation = models.ForeignKey(
        "accounts.Organisation", models.CASCADE, related_name="audit_entries"
    )
    project = models.ForeignKey(Project, models.SET_NULL, null=True, blank=True, related_name="+")
    actor = models.CharField(max_length=254)
    action = models.TextField()
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        verbose_name_plural = "audit entries"

    def __str__(self) -> str:
        return f"{self.actor} {self.action}"

    @classmethod
    def record(cls, project: Project, actor: str, action: str) -> None:
        cls.objects.create(
            organisation_id=project.organisation_id, project=project, actor=actor, action=action
        )
