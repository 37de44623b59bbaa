from django.db import models


class Plan(models.Model):
    """Limits that an operator sells. An empty limit is no limit."""

    name = models.CharField(max_length=100, unique=True)
    monthly_visitors = models.PositiveBigIntegerField(null=True, blank=True)
    projects = models.PositiveIntegerField(null=True, blank=True)
    seats = models.PositiveIntegerField(null=True, blank=True)
    for_trials = models.BooleanField(
        default=False, help_text="People who sign up try this plan for 14 days."
    )

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["for_trials"],
                condition=models.Q(for_trials=True),
                name="one_trial_plan",
                violation_error_message="Another plan is already the one for trials.",
            )
        ]

    def __str__(self) -> str:
        return self.name
