from django.urls import path

from experiments.dashboard.tools import calculator, draws, planner, simulator

urlpatterns = [
    path("p/<int:project_id>/tools/calculator/", calculator.calculator, name="calculator"),
    path("p/<int:project_id>/tools/planner/", planner.planner, name="planner"),
    path("p/<int:project_id>/tools/simulator/", simulator.simulator, name="simulator"),
    path("p/<int:project_id>/tools/simulator/draws/", draws.draws, name="draws"),
]
