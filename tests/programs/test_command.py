"""The teacup command."""

import csv
import gzip
import json
import os
import re
import shutil
import signal
import sqlite3
import urllib.request
from xml.etree import ElementTree

import pytest
from flux import SHELL_BOLT, made, write_flux
from programs import EXAMPLES, PYTHON, ROOT, TEACUP, eventually, lines_of, output, refusal, run, running

WORD_COUNT = ROOT / "examples/flux/word_count.yaml"
WITH_PYSTORM = os.environ | {"PATH": f"{PYTHON.parent}:{os.environ['PATH']}"}


@pytest.mark.parametrize("mode", [[], ["--seed", "1"]])
def test_the_example_counts_standard_input_from_any_folder(tmp_path, mode):
    printed = output(TEACUP, "run", WORD_COUNT, *mode, input="a b\n\na", env=WITH_PYSTORM, cwd=tmp_path)
    assert sorted(printed.splitlines()) == ["a\t1", "a\t2", "b\t1"]


def test_a_result_comes_before_the_input_ends():
    with running(TEACUP, "run", WORD_COUNT, env=WITH_PYSTORM) as process:
        print("tea", file=process.stdin, flush=True)
        assert process.stdout.readline() == "tea\t1\n"


def test_gzipped_logs_become_an_hourly_table_that_stays_right_as_they_rotate(tmp_path):
    logs = shutil.copytree(ROOT / "examples/flux/logs", tmp_path / "logs")

    def table():
        job = ROOT / "examples/flux/hourly_requests.yaml"
        output(TEACUP, "run", job, "--input", "logs/access.log*", env=WITH_PYSTORM, cwd=tmp_path)
        columns = "strftime('%H', window_start / 1000, 'unixepoch'), status, requests, bytes, largest"
        return (
            sqlite3.connect(tmp_path / "requests.db")
            .execute(f"SELECT {columns} FROM hourly ORDER BY 1, 2")
            .fetchall()
        )

    nine = [("09", 200, 2, 6500, 5300), ("09", 404, 1, 150, 150)]
    assert table() == [*nine, ("10", 200, 2, 6500, 5300), ("10", 304, 1, None, None)]
    later = b'192.0.2.1 - - [31/Mar/2024:12:50:00 +0200] "GET / HTTP/1.1" 200 7\n'
    (logs / "access.log.1.gz").rename(logs / "access.log.2.gz")
    (logs / "access.log.1.gz").write_bytes(gzip.compress((logs / "access.log").read_bytes() + later))
    (logs / "access.log").unlink()
    (logs / "access.log").write_bytes(later.replace(b"12:50", b"12:55"))
    assert table() == [*nine, ("10", 200, 4, 6514, 5300), ("10", 304, 1, None, None)]


def test_input_takes_the_place_of_any_spout(tmp_path):
    (tmp_path / "words.csv").write_text("word\ntea\ncup\n")
    row = {"words": made("org.apache.storm.testing.TestWordSpout"), "out": made("teacup.FileSink", "-")}
    file = write_flux(tmp_path / "t.yaml", row)
    assert output(TEACUP, "run", file, "--input", "words=words.csv", cwd=tmp_path) == "tea\ncup\n"
    assert "but the spouts are" in refusal(TEACUP, "run", file, "--input", "other=words.csv")


@pytest.mark.parametrize(
    ("config", "stream"),
    [({"topology.tick.tuple.freq.secs": 600}, "__tick"), ({"teacup.shell.end.of.input": True}, "__end_of_input")],
)
@pytest.mark.parametrize("flags", [[], ["--for", "600"]])
def test_a_child_can_emit_its_total_when_the_input_has_ended(tmp_path, config, stream, flags):
    (tmp_path / "total.py").write_text(
        "import pystorm\nclass Total(pystorm.Bolt):\n  lines = 0\n"
        "  def process_tick(self, tup): self.emit([tup.stream, self.lines])\n"
        "  def process(self, tup):\n"
        "    if tup.stream == '__end_of_input': self.process_tick(tup)\n"
        "    else: self.lines += 1\n"
        "Total().run()"
    )
    total = made(SHELL_BOLT, [str(PYTHON), "total.py"], ["stream", "lines"])
    row = {"in": made("teacup.FileSpout", "-"), "total": total, "out": made("teacup.FileSink", "-")}
    file = write_flux(tmp_path / "t.yaml", row, config=config)
    assert output(TEACUP, "run", file, *flags, input="a\nb\n") == f"{stream}\t2\n"


def test_a_program_adds_its_own_class(tmp_path):
    row = {"in": made("teacup.FileSpout", "-"), "twice": made("com.example.Repeat", 2, setSuffix=["!"])}
    file = write_flux(tmp_path / "t.yaml", row | {"out": made("teacup.FileSink", "-")})
    assert output(EXAMPLES / "own_classes", "run", file, input="a") == "a!\na!\n"
    assert re.search(
        r't\.yaml:\d+: .* is "com.example.Repeat", a class that Teacup lacks', refusal(TEACUP, "run", file)
    )


def test_a_child_gets_its_variables_and_its_folder(tmp_path):
    (tmp_path / "resources").mkdir()
    (tmp_path / "resources/show.py").write_text(
        "import os, pystorm\nclass Show(pystorm.Bolt):\n"
        "  def process(self, tup): self.emit([os.environ['A'] + os.environ['B'], os.path.basename(os.getcwd())])\n"
        "Show().run()"
    )
    show = made(SHELL_BOLT, [str(PYTHON), "show.py"], ["variables", "folder"], setEnv=[{"B": "own"}])
    row = {"in": made("teacup.FileSpout", "-"), "show": show, "out": made("teacup.FileSink", "-")}
    file = write_flux(tmp_path / "t.yaml", row, config={"topology.environment": {"A": 1, "B": 2}})
    assert output(TEACUP, "run", file, input="x") == "1own\tresources\n"


def test_csv_goes_both_ways_with_pythons_own(tmp_path):
    rows = [["a", "b"], ['say "x"', "two\nlines"], ["é;,", " padded "], ["", "=1+1"]]
    with open(tmp_path / "in.csv", "w", encoding="utf-16", newline="") as file:
        csv.writer(file, delimiter=";").writerows(rows)
    row = {"in": made("teacup.FileSpout", "in.csv", ["a", "b"]), "out": made("teacup.FileSink", "out.csv")}
    output(TEACUP, "run", write_flux(tmp_path / "t.yaml", row), cwd=tmp_path)
    with open(tmp_path / "out.csv", newline="") as file:
        assert list(csv.reader(file)) == [*rows[:-1], ["", "'=1+1"]]


@pytest.mark.parametrize("guarantee", ["at-least-once", "exactly-once"])
def test_a_killed_job_goes_on_through_rotations(tmp_path, guarantee):
    row = {
        "in": made("teacup.FileSpout", "app.log", following=[], parallelism=2),
        "out": made("teacup.FileSink", "out.txt"),
    }
    config = {"teacup.guarantee": guarantee, "topology.state.checkpoint.interval.ms": 5}
    config |= {"topology.state.provider": "sqlite", "topology.state.provider.config": "state.db"}
    file = write_flux(tmp_path / "t.yaml", row, config=config)
    log, out, sent = tmp_path / "app.log", tmp_path / "out.txt", []

    def send(count):
        lines = [f"line {len(sent) + n}" for n in range(count)]
        with open(log, "a") as appended:
            appended.write("\n".join(lines) + "\n")
        sent.extend(lines)

    for turn in range(4):
        with running(TEACUP, "run", file.name, cwd=tmp_path) as process:
            send(10)
            eventually(lambda: len(set(lines_of(out))) == len(sent))
            process.terminate()
            process.wait()
        with running(TEACUP, "run", file.name, cwd=tmp_path):
            size = out.stat().st_size
            send(100_000)
            eventually(lambda size=size: out.stat().st_size > size)
        log.rename(tmp_path / f"app.log.{turn}")
    with running(TEACUP, "run", file.name, cwd=tmp_path) as process:
        eventually(lambda: len(set(lines_of(out))) == len(sent))
        process.send_signal(signal.SIGTERM)
        process.wait()
    assert sorted(lines_of(out) if guarantee == "exactly-once" else set(lines_of(out))) == sorted(sent)


def test_a_pipe_that_is_fed_again_goes_on_and_another_starts_anew(tmp_path):
    row = {"in": made("teacup.FileSpout", "-"), "out": made("teacup.FileSink", "-")}
    config = {"topology.state.provider": "sqlite", "topology.state.provider.config": str(tmp_path / "state.db")}
    file = write_flux(tmp_path / "t.yaml", row, config=config)
    runs = [run(TEACUP, "run", file, input=text) for text in ["a\n", "a\nb\n", "c\nd\ne\n"]]
    assert [one.stdout for one in runs] == ["a\n", "b\n", "c\nd\ne\n"] and "goes on at line 2" in runs[1].stderr


def test_no_view_of_the_config_shows_a_secret(tmp_path):
    config = {"db.password": "hunter2", "kafka": {"sasl.password": "hunter2"}, "url": "redis://:hunter2@host/1"}
    config |= {"json": '{"password": "hunter2"}', "plain": "visible"}
    file = write_flux(tmp_path / "t.yaml", {"in": made("org.apache.storm.testing.TestWordSpout")}, config=config)
    views = [output(TEACUP, "run", file, "--print-config")]
    with running(TEACUP, "run", file, "--ui", "0") as process:
        address = re.search(r"http://[\d.:]+", process.stderr.readline())[0]

        def get(path):
            return urllib.request.build_opener(urllib.request.ProxyHandler({})).open(address + path).read().decode()

        [topology] = eventually(lambda: json.loads(get("/api/v1/topology/summary"))["topologies"])
        views += [get(path + topology["id"]) for path in ["/api/v1/topology/", "/api/teacup/topology?id="]]
    assert all("visible" in view and "hunter2" not in view for view in views)


def explore(*arguments, **options):
    return run(TEACUP, "explore", *arguments, "--schedules", "8", env=WITH_PYSTORM, **options)


def test_explore_passes_a_right_topology_and_finds_a_wrong_grouping_the_same_way_twice(tmp_path):
    (tmp_path / "lines.txt").write_text("a b\na\n")
    right = explore(WORD_COUNT, "--input", tmp_path / "lines.txt", "--no-faults")
    assert right.returncode == 0 and right.stdout.startswith("All 8 schedules agree with a plain run.\n")
    assert 'compared: what "print" receives' in right.stdout

    wrong = WORD_COUNT.read_text().replace("FIELDS, args: [word]", "SHUFFLE").replace("../", f"{ROOT}/examples/")
    (tmp_path / "wrong.yaml").write_text(wrong)
    first, second = (explore("wrong.yaml", "-i", "lines=lines.txt", "--no-faults", cwd=tmp_path) for _ in range(2))
    assert first.returncode == 1 and 'what "print" receives' in first.stdout and "deterministic" not in first.stdout
    assert re.sub(r"\S+\.json", "", first.stdout) == re.sub(r"\S+\.json", "", second.stdout)
    saved = re.search(r"TEACUP_REPLAY=(\S+\.json)", first.stdout)[1]
    again = explore("wrong.yaml", "-i", "lines.txt", "--no-faults", "--replay", saved, cwd=tmp_path)
    assert again.returncode == 1 and 'what "print" receives' in again.stdout


def test_explore_tells_the_guarantees_apart_and_writes_nothing(tmp_path):
    (tmp_path / "in.csv").write_text("k,v\na,1\nb,2\n")
    row = {"in": made("teacup.FileSpout", "in.csv", ["k", "v"]), "out": made("teacup.SqliteSink", "out.db", "t")}
    file = write_flux(tmp_path / "t.yaml", row)
    flags = [[], *(["--compare", f"out={how}"] for how in ("bag", "set", "last:k"))]
    flags.append(["--compare", "out=bag", "-c", "teacup.guarantee=exactly-once"])
    assert [run(TEACUP, "explore", file, *some, cwd=tmp_path).returncode for some in flags] == [0, 1, 0, 0, 0]
    assert sorted(path.name for path in tmp_path.iterdir()) == ["in.csv", "t.yaml"]


@pytest.mark.parametrize(
    ("keys", "advice"),
    [
        (range(1000), "fields"),
        ([*range(700), *["hot"] * 300], "partialKey"),
        ([*range(100), *["hot"] * 900], "hotKey"),
    ],
)
def test_groupings_recommends_by_the_keys(keys, advice):
    printed = output(TEACUP, "groupings", "-", "--tasks", "4", "--sweep", "2", input="\n".join(map(str, keys)))
    assert f"Recommended: {advice}" in printed and re.search(r"^global +20,000 .* 4\.00 +1\.00$", printed, re.M)


def test_groupings_prints_json_and_draws_a_chart(tmp_path):
    (tmp_path / "keys.csv").write_text("\ufeffn;key\r\n" + "1;a\r\n2;a\r\n3;a\r\n\r\n4;b\r\n" * 50)
    flags = ["--column", "key", "--tasks", "2", "--sweep", "1", "--cost", "400us", "--pending", "50", "--json"]
    printed = json.loads(output(TEACUP, "groupings", "keys.csv", *flags, "--chart", "c.svg", cwd=tmp_path))
    groupings = {grouping["name"]: grouping for grouping in printed["groupings"]}
    figures = [groupings["fields"][name] for name in ("imbalance", "tuples_per_second", "copies_per_key")]
    assert figures == pytest.approx([1.5, 2500 / 0.75, 1], rel=0.01)
    routing = groupings["hotKey"]["routing_ns"]
    assert 0 < routing["low"] <= routing["median"] <= routing["high"]
    assert len(ElementTree.parse(tmp_path / "c.svg").findall("{*}polyline")) == 8


@pytest.mark.parametrize(("name", "cause"), [("empty", "has no keys"), ("missing", "missing")])
def test_groupings_refuses_a_file_without_keys(tmp_path, name, cause):
    (tmp_path / "empty").write_text("\n \n")
    result = run(TEACUP, "groupings", name, cwd=tmp_path)
    assert result.returncode == 1 and cause in result.stderr


@pytest.mark.parametrize("guarantee", ["at-least-once", "exactly-once"])
def test_a_program_predicts_and_writes_nothing(tmp_path, guarantee):
    (tmp_path / "in.csv").write_text("k,v\na,1\nb,2\n")
    row = {"in": made("teacup.FileSpout", "in.csv", ["k", "v"]), "out": made("teacup.SqliteSink", "out.db", "t")}
    printed = output(
        TEACUP,
        "run",
        write_flux(tmp_path / "t.yaml", row),
        "--predict",
        f"-cteacup.guarantee={guarantee}",
        cwd=tmp_path,
    )
    assert "The highest steady rate is" in printed and "leaves out" in printed
    assert sorted(path.name for path in tmp_path.iterdir()) == ["in.csv", "t.yaml"]


@pytest.mark.parametrize(
    "arguments",
    [
        [],
        ["rn"],
        ["run"],
        ["run", "a", "b"],
        ["explore"],
        ["groupings", "--tasks", "0"],
        ["groupings", "-", "--cost", "400"],
    ],
)
def test_a_wrong_command_line_exits_with_2(arguments):
    result = run(TEACUP, *arguments)
    assert (result.returncode, result.stdout) == (2, "") and result.stderr
