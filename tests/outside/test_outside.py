"""Teacup as other projects and tools see it."""

import os
import re
import urllib.request

from programs import BUILD, ROOT, SUBJECT, output, running


def build_and_run(folder, *settings):
    output("cmake", "-S", ROOT / "tests/outside/project", "-B", folder, "-G", "Ninja", *settings)
    output("ninja", "-C", folder, "-j", os.cpu_count())
    return output(folder / "outside")


def test_find_package(tmp_path):
    output("cmake", "--install", BUILD, "--prefix", tmp_path / "installed")
    assert build_and_run(tmp_path / "build", f"-DCMAKE_PREFIX_PATH={tmp_path}/installed") == "30\n"


def test_fetch_content_builds_no_tests_or_benchmarks(tmp_path):
    assert build_and_run(tmp_path, f"-DTEACUP_URL=file://{ROOT}", "-DTEACUP_STORM=OFF", "-DTEACUP_UI=OFF") == "30\n"
    assert not re.search("teacup_tests|teacup_bench|wordcount", (tmp_path / "build.ninja").read_text())


def test_promtool_accepts_the_metrics():
    with running(SUBJECT, "markup", "--ui", "0") as process:
        address = re.search(r"http\S+", process.stderr.readline())[0]
        assert any("until Ctrl-C" in line for line in process.stderr)
        metrics = (
            urllib.request.build_opener(urllib.request.ProxyHandler({})).open(address + "metrics").read().decode()
        )
    output("promtool", "check", "metrics", input=metrics)
    assert r'name="odd \"name\"\n<b>"} 3.0' in metrics and 'name="size",le="10.0"} 1.0' in metrics
