"""Keeps text in a CSV file from running as a spreadsheet's formula, reversibly."""

import re

# Where the list separator is a semicolon, a spreadsheet starts a new cell after one.
RISK = r"(?=\s*['=+\-@\uff1d\uff0b\uff0d\uff20])"
UNGUARDED = re.compile(rf"(^|;){RISK}")
GUARDED = re.compile(rf"(^|;)'{RISK}")


def guard(text: str) -> str:
    return UNGUARDED.sub(r"\1'", text)


def unguard(text: str) -> str:
    return GUARDED.sub(r"\1", text)
