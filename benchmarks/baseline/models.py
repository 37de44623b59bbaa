from django.db import models


class Assignment(models.Model):
    experiment = models.CharField(max_length=64)
    visitor = models.CharField(max_length=200)
    variant = models.CharField(max_length=64)
    time = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [models.UniqueConstraint("experiment", "visitor", name="one_assignment")]

    def __str__(self) -> str:
        return self.visitor
