"""Nothing dies, or hangs, without a name."""

import re
import resource
import signal

import pytest
from programs import ROOT, SUBJECT, output, run, running

TASK = 'teacup: bolt "bolt" (task 2) of topology "ID"'
INPUT = r'while executing ["tea\x0a", [1, 2.5, null]] from "source" (task 3)'


def without_core():
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))


def crash(*arguments):
    result = run(SUBJECT, *arguments, preexec_fn=without_core, timeout=240)
    return result.returncode, re.sub(r"t-1-\d+", "ID", result.stderr)


@pytest.mark.parametrize("mode", [[], ["--seed", "1"], ["-c", "teacup.dedicated.thread=true"]])
@pytest.mark.parametrize(
    ("deed", "code", "words"),
    [
        ("null", -signal.SIGSEGV, "crashed with SIGSEGV"),
        ("abort", -signal.SIGABRT, "crashed with SIGABRT"),
        ("recursion", -signal.SIGSEGV, "overflowed its stack of 512 KiB (teacup.stack.kib)"),
        ("array", -signal.SIGSEGV, "overflowed its stack of 512 KiB (teacup.stack.kib)"),
        ("exit", 7, "called exit()"),
        ("exit in a child", 7, "called exit()"),
    ],
)
def test_a_crash_names_the_task_and_its_input(mode, deed, code, words):
    status, errors = crash("does", deed, "-c", "teacup.stack.kib=512", *mode)
    assert status == code and errors.startswith(f"{TASK} {words} {INPUT}")


def test_a_deep_regex_works_by_default():
    assert output(SUBJECT, "does", "regex") == "1\n"


def test_a_thread_that_only_cleanup_joins_is_named_with_the_rule():
    status, errors = crash("kills-worker")
    assert status == -signal.SIGABRT and 'bolt "threaded"' in errors and "join threads in a destructor" in errors


def test_a_task_that_destroys_its_cluster_is_named():
    status, errors = crash("destroys-cluster")
    assert status == -signal.SIGABRT and f"{TASK} has destroyed the LocalCluster" in errors


def test_a_static_simulation_cleans_up_after_main_has_returned():
    assert output(SUBJECT, "static-cluster") == "cleaned up\n"


def test_a_kill_names_a_spout_that_is_blocked_in_read_and_ends_with_it():
    with running(SUBJECT, "reads", "-c", "teacup.watchdog.ms=1") as process:
        assert process.stdout.readline() == "reading\n"
        process.send_signal(signal.SIGTERM)
        assert 'for a call of spout "reader" (task 2), which neither returns' in process.stderr.readline()
        process.communicate()
        assert process.returncode == 130


def test_gdb_shows_values_and_tuples():
    commands = [f"source {ROOT}/topology/gdb/teacup_printers.py", "run", "print input", "print text", "print all"]
    shown = output("gdb", "-nx", "-batch", *(f"-ex={each}" for each in commands), "--args", SUBJECT, "breakpoint")
    assert shown.splitlines()[-3:] == [
        r'$1 = ["tea\n", [1, 2.5, null]] from "source" (task 3) on stream "default"',
        f'$2 = "{"x" * 30}"',
        rf'$3 = [null, true, -3, 0.5, "é\"", <1 bytes: ab>, [1, "{"x" * 30}"], '
        '{"a": 1, "b": {}, "c": 3}, <opaque>]',
    ]
