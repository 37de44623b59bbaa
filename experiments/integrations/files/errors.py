from collections.abc import Sequence


class FileError(ValueError):
    """A file cannot be used. The message tells its owner why, and what to do."""


def quoted(text: str) -> str:
    """A cell as a message shows it: on one line, and short."""
    return repr(text if len(text) <= 60 else f"{text[:60]}…")


def listed(texts: Sequence[str]) -> str:
    return ", ".join(map(quoted, texts[:20])) + (", …" if len(texts) > 20 else "")


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
