"""The built programs, and how the Python tests run them."""

import os
import subprocess
import threading
import time
from contextlib import contextmanager
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = ROOT / "build" / os.environ.get("TEACUP_BUILD", "release")
EXAMPLES = BUILD / "examples"
WORDCOUNT = EXAMPLES / "wordcount"
SUBJECT = BUILD / "tests/subject"
TEACUP = BUILD / "localcluster/command/teacup"
PYTHON = ROOT / "build/venv/bin/python"


def run(*command, **options):
    options = {"text": True, "timeout": 900, **options}
    if "input" not in options:
        options["stdin"] = subprocess.DEVNULL
    return subprocess.run([str(part) for part in command], capture_output=True, **options)


def output(*command, **options):
    result = run(*command, **options)
    assert result.returncode == 0, (result.stdout, result.stderr)
    return result.stdout


def refusal(*command):
    """The one line of a run that fails and prints nothing else."""
    result = run(*command)
    assert result.returncode > 0 and result.stdout == "" and result.stderr.count("\n") == 1, result
    return result.stderr


@contextmanager
def running(*command, **options):
    options = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE) | options
    with subprocess.Popen([str(part) for part in command], text=True, **options) as process:
        hung = threading.Timer(240, process.kill)
        hung.start()
        try:
            yield process
        finally:
            hung.cancel()
            process.kill()


def eventually(condition):
    """Polls something in another process, which has no way to notify. The limit only ends a test that hangs."""
    deadline = time.monotonic() + 240
    while not (value := condition()):
        assert time.monotonic() < deadline, "the condition never came to hold"
        time.sleep(0.05)
    return value


def lines_of(path):
    return path.read_text().split("\n")[:-1] if path.exists() else []
