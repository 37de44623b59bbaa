"""The visual editor, which runs on the customer's own page. Its code is in static/editor/."""
