"""Follows docs/tutorial.md in an empty folder: it writes the page's files, and runs its commands."""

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
    _, build, run, test, debug, mend, bench = re.findall(r"```sh\n(.*?)```", PAGE, re.S)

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

    program, *flags = debug.replace("8080", "0").split()
    with running(
        folder / program, *(folder / flag if flag.endswith(".json") else flag for flag in flags)
    ) as process:
        address = re.search(r"http\S+", process.stderr.readline())[0]
        assert "until Ctrl-C" in process.stderr.readline()
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        assert b"complete" in direct.open(address + "api/teacup/step?id=bank&count=1000", b"").read()

    assert "[  PASSED  ] 2 tests" in shell(mend)
    shuffle, fields = (float(number) for number in re.findall(r"imbalance ([\d.]+)", shell(bench)))
    assert (shuffle, fields) == (1, 2.5)
