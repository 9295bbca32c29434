"""Teacup as other projects and tools see it."""

import re
import urllib.request

from programs import BUILD, ROOT, SUBJECT, output, refusal, running
from projects import build_and_run


def test_a_deb_runs_word_count_wherever_it_is_unpacked(tmp_path):
    output("cpack", "-B", tmp_path, cwd=BUILD)
    package = next(tmp_path.glob("teacup_*.deb"))
    assert "libsqlite3-0" in output("dpkg-deb", "--field", package, "Depends")
    output("dpkg-deb", "--extract", package, tmp_path / "root")
    counts = output(tmp_path / "root/usr/bin/teacup-wordcount", "-", input="a b a\n", cwd="/")
    assert counts == "a\t2\nb\t1\n"


def test_an_optional_part_that_cannot_be_built_is_left_out(tmp_path):
    (tmp_path / "broken").mkdir()
    for header in ["gvc.h", "zip.h"]:
        (tmp_path / "broken" / header).write_text("#error of another version\n")
    said = output("cmake", "-S", ROOT, "-B", tmp_path, "-G", "Ninja", f"-DCMAKE_CXX_FLAGS=-I{tmp_path}/broken")
    assert "teacup::storm is left out" in said and "teacup::ui is left out" in said
    rules = (tmp_path / "build.ninja").read_text()
    assert "teacup_testkit" in rules and not re.search("teacup_ui|teacup_storm|-Werror", rules)


def test_fetch_content_builds_no_tests_or_benchmarks(tmp_path):
    assert build_and_run(tmp_path, f"-DTEACUP_URL=file://{ROOT}", "-DTEACUP_STORM=OFF", "-DTEACUP_UI=OFF") == "30\n"
    assert not re.search("teacup_tests|teacup_bench|wordcount", (tmp_path / "build.ninja").read_text())
    assert "linked with teacup::storm" in refusal(tmp_path / "outside", "--submit")


def test_promtool_accepts_the_metrics():
    with running(SUBJECT, "markup", "--ui", "0") as process:
        address = re.search(r"http\S+", process.stderr.readline())[0]
        assert any("until Ctrl-C" in line for line in process.stderr)
        metrics = (
            urllib.request.build_opener(urllib.request.ProxyHandler({})).open(address + "metrics").read().decode()
        )
    output("promtool", "check", "metrics", input=metrics)
    assert r'name="odd \"name\"\n<b>"} 3.0' in metrics and 'name="size",le="10.0"} 1.0' in metrics
