"""Follows docs/tutorial.md in an empty folder: it writes the page's files, and runs its commands."""

import json
import os
import re
import subprocess
import urllib.request

from programs import BUILD, ROOT, output, running

PAGE = (ROOT / "docs/tutorial.md").read_text()


def test_the_tutorial_from_an_empty_folder(tmp_path):
    output("cmake", "--install", BUILD, "--prefix", tmp_path / "teacup")
    folder = tmp_path / "bank"
    folder.mkdir()
    for name, content in re.findall(r"`([\w.]+)`:\n\n```(?:cpp|cmake)\n(.*?)```", PAGE, re.S):
        assert content == (ROOT / "examples/tutorial" / name).read_text()
        (folder / name).write_text(content)
    _, build, run, test, debug, mend, restart, watch, bench = re.findall(r"```sh\n(.*?)```", PAGE, re.S)

    def shell(commands, status=0):
        done = subprocess.run(
            ["bash", "-ec", commands],
            cwd=folder,
            env=os.environ | {"HOME": str(tmp_path)},
            capture_output=True,
            text=True,
            timeout=300,
        )
        assert done.returncode == status, done.stdout + done.stderr
        return done.stdout

    shell(build)
    assert sorted(shell(run).splitlines()) == [
        *(f"ann has {n}" for n in (2, 4, 6)),
        *(f"bob has {n}" for n in (1, 3, 5)),
    ]

    report = shell(test, status=1)
    shown = re.search(r"```text\n(.*?)```", PAGE, re.S)[1]
    assert [line for line in shown.splitlines() if line.strip() != "…" and line not in report] == []

    def events_in_debugger(command, topology):
        with running("bash", "-c", "exec " + command.replace("8080", "0"), cwd=folder) as process:
            address = re.search(r"http\S+", process.stderr.readline())[0]
            assert "until Ctrl-C" in process.stderr.readline()
            direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
            assert b"complete" in direct.open(f"{address}api/teacup/step?id={topology}&count=1000", b"").read()
            view = json.load(direct.open(f"{address}api/teacup/debugger?id={topology}"))
        return [event["text"] for event in view["events"]]

    # The program repeats the very run that has failed in the test.
    trace = re.findall(r"\d+\. \[0 ms\] (.*)", report.split("the plain run parts")[0])
    assert events_in_debugger(debug, "bank") == trace

    assert "[  PASSED  ] 3 tests" in shell(mend)
    assert shell(restart) == re.search(r"```csv\n(.*?)```", PAGE, re.S)[1]
    assert sum("fires the window" in event for event in events_in_debugger(watch, "hourly")) == 2
    assert re.search(r"```text\n(grouping .*?)\.\.\.\n```", PAGE, re.S)[1] in shell(bench)
