"""Runs the examples in the guides, as a reader would."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

from tests.support.install import clean_environment
from tests.support.processes import unavailable

DOCS = Path(__file__).parents[2] / "docs"
RUNNERS = {
    "sh": ["bash", "-e"],
    "python": [sys.executable, "-"],
    "js": ["node", "--input-type=module"],
}


def examples(guide, language):
    text = (DOCS / guide).read_text(encoding="utf-8")
    return re.findall(rf"^```{language}\n(.*?)^```", text, re.DOTALL | re.MULTILINE)


def run(blocks, language, url, key, folder=None):
    """The output of `blocks`, run as one program."""
    command = RUNNERS[language]
    for program in {command[0], "curl" if language == "sh" else command[0]}:
        if not shutil.which(program):
            unavailable(f"{program} is not installed.")
    environment = clean_environment(LIFTWISE_URL=url, LIFTWISE_KEY=key, no_proxy="*")
    done = subprocess.run(
        command,
        input="\n".join(blocks),
        env=environment,
        cwd=folder,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stdout[-1000:] + done.stderr
    return done.stdout
