"""Starting real programs on loopback, and waiting for them."""

import contextlib
import os
import signal
import socket
import subprocess
import time

import httpx
import pytest


def unavailable(reason):
    """Skip on a user's machine. In CI nothing skips."""
    (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def wait_until(condition, seconds=60, what="the condition"):
    """The first truthy value of `condition()`."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"Waited {seconds} s for {what}.")
        time.sleep(0.05)
    return value


def wait_for_http(url, process):
    def answers():
        if process.poll() is not None:
            raise RuntimeError(f"{process.args} exited with {process.returncode}.")
        with contextlib.suppress(httpx.TransportError):
            return client.get(url).status_code == 200

    with httpx.Client(trust_env=False, timeout=30) as client:
        wait_until(answers, 120, url)


@contextlib.contextmanager
def running(command, stop=signal.SIGTERM, **options):
    """A program in a process group of its own, which ends with the block."""
    process = subprocess.Popen([str(part) for part in command], start_new_session=True, **options)
    try:
        yield process
    finally:
        process.send_signal(stop)
        with contextlib.suppress(subprocess.TimeoutExpired):
            process.wait(10)
        with contextlib.suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()
