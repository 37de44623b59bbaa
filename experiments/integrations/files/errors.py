class FileError(ValueError):
    """A file cannot be used. The message tells its owner why, and what to do."""


def quoted(text: str) -> str:
    """A cell as a message shows it: on one line, and short."""
    return repr(text if len(text) <= 60 else f"{text[:60]}…")
