"""Other projects' browser code, for tests and benchmarks only, kept in the ignored .cache/."""

import shutil
import subprocess
from pathlib import Path

CACHE = Path(__file__).parents[2] / ".cache" / "npm"


class Unavailable(Exception):
    pass


def read(package, version, path):
    """The text of one file of a package, which is installed the first time it is asked for."""
    folder = CACHE / f"{package.replace('/', '-')}-{version}"
    file = folder / "node_modules" / package / path
    if not file.exists():
        if not (npm := shutil.which("npm")):
            raise Unavailable(f"npm is needed to install {package}")
        folder.mkdir(parents=True, exist_ok=True)
        options = ["--ignore-scripts", "--no-package-lock", "--no-audit", "--prefix", folder]
        done = subprocess.run(
            [npm, "install", *options, f"{package}@{version}"], capture_output=True
        )
        if done.returncode:
            raise Unavailable(f"npm could not install {package}: {done.stderr[-300:].decode()}")
    return file.read_text(encoding="utf-8")
