"""The calculator, the planner and the simulator."""
