"""Every interface, timed on a small install and a large one. docs/performance.md has the method."""
