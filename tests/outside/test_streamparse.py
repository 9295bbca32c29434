"""streamparse's quickstart project, with its Python unchanged and the Flux file that its own command writes."""

import os
import sys

from programs import ROOT, TEACUP, output, running

# What `sparse run` starts. The first keeps the file that Storm would have been given.
STAND_INS = {
    "storm": 'if [ "$1" = version ]; then echo Storm 1.1.0; else cp "${@: -1}" wordcount.yaml; fi',
    "lein": "echo '[org.apache.storm/storm-core \"1.1.0\"]'; echo Created unused-standalone.jar",
}


def test_the_quickstart_counts_words(tmp_path):
    tools = ROOT / "build/streamparse/bin"
    if not (tools / "sparse").exists():
        output(sys.executable, "-m", "venv", tools.parent)
        output(tools / "pip", "install", "streamparse==5.0.1", "setuptools<81")
    for name, script in STAND_INS.items():
        (tmp_path / name).write_text(f"#!/bin/bash\n{script}\n")
        (tmp_path / name).chmod(0o755)
    environment = os.environ | {"PATH": f"{tmp_path}:{tools}:{os.environ['PATH']}", "LEIN_ROOT": "1"}
    output("sparse", "quickstart", "words", cwd=tmp_path, env=environment)
    output("sparse", "run", cwd=tmp_path / "words", env=environment)
    with running(TEACUP, "run", "wordcount.yaml", cwd=tmp_path / "words", env=environment) as process:
        assert any("counted [" in line and "words [pid=" in line for line in process.stderr)
