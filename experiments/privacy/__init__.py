"""Exporting and erasing a visitor or a project, and the retention time."""
