"""Every interface, timed on a small install and a large one. docs/scale.md has the method."""
