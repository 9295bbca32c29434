import json
import re
import signal
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from programs import EXAMPLES, PYTHON, ROOT, SUBJECT, TEACUP, WORDCOUNT, eventually, lines_of, output, run, running


def test_print_config_shows_the_layers_and_runs_nothing(tmp_path):
    (tmp_path / "storm.yaml").write_text("topology.workers: 2\ntopology.debug: true\ntopology.wokers: 1\n")
    result = run(
        WORDCOUNT, "--config", tmp_path / "storm.yaml", "-c", "topology.debug=false", "-c", "a=b", "--print-config"
    )
    assert f"topology.workers: 2  # {tmp_path}/storm.yaml\n" in result.stdout
    assert "topology.debug: false  # command line\n" in result.stdout and 'a: "b"' in result.stdout
    assert 'did you mean "topology.workers"' in result.stderr and "fleas" not in result.stdout
    assert output(WORDCOUNT, "--validate") == 'topology "word-count" is valid\n'


@pytest.mark.parametrize("command", [[WORDCOUNT], [TEACUP], [TEACUP, "run"], [TEACUP, "explore"]])
def test_version_prints_the_number_of_the_project_and_runs_nothing(command):
    version = re.search(r"project\(teacup VERSION (\S+)", (ROOT / "CMakeLists.txt").read_text())[1]
    result = run(*command, "--version")
    assert (result.returncode, result.stdout, result.stderr) == (0, f"Teacup {version}\n", "")


def test_dot_trace_and_stats(tmp_path):
    result = run(WORDCOUNT, "--dot", tmp_path / "g.dot", "--trace", tmp_path / "t.json", "--stats")
    assert re.search(r"^count +2 +24 +24 +24 +24 +0", result.stderr, re.M)
    assert 'label="fields [word]"' in (tmp_path / "g.dot").read_text()
    phases = [event["ph"] for event in json.loads((tmp_path / "t.json").read_text())["traceEvents"]]
    assert phases.count("s") == phases.count("f") == 5 + 24 + 24


def test_a_failed_topology_exits_non_zero_and_a_time_limit_does_not():
    result = run(SUBJECT, "throws")
    assert result.returncode == 1 and "out of tea" in result.stderr
    assert output(SUBJECT, "talker", "never", "--for", "0.05").endswith("cleanup\n")


@pytest.mark.parametrize("signals", [[signal.SIGINT], [signal.SIGTERM, signal.SIGINT]])
def test_ctrl_c_or_two_signals_at_once_clean_up(signals):
    with running(SUBJECT, "talker", "never") as process:
        assert process.stdout.readline() == "execute\n"
        # It gets them all as it resumes.
        for each in [signal.SIGSTOP, *signals, signal.SIGCONT]:
            process.send_signal(each)
        assert process.stdout.readline() == "cleanup\n"
        assert process.wait() == 130


def test_a_later_ctrl_c_stops_at_once():
    with running(SUBJECT, "talker", "cleanup") as process:
        assert process.stdout.readline() == "execute\n"
        process.send_signal(signal.SIGINT)
        assert process.stdout.readline() == "cleanup\n"
        assert eventually(lambda: process.send_signal(signal.SIGINT) or process.poll()) == 130


def test_the_watchdog_names_a_task_that_blocks():
    with running(SUBJECT, "talker", "execute", "-c", "teacup.watchdog.ms=1") as process:
        assert any('bolt "bolt" (task 2) has held a shared thread' in line for line in process.stderr)


def test_no_child_outlives_a_killed_process(tmp_path):
    with running(SUBJECT, "child", tmp_path / "pid"):
        stat = Path("/proc", eventually(lambda: lines_of(tmp_path / "pid"))[0], "stat")
    eventually(lambda: run("cat", stat).stdout.split()[2:3] in ([], ["Z"]))


def test_after_sigkill_the_next_run_resumes_from_a_whole_commit(tmp_path):
    settings = [
        "topology.state.provider=sqlite",
        f"topology.state.provider.config={tmp_path}/s.db",
        "topology.state.checkpoint.interval.ms=1",
    ]
    seen = -1
    for commits in range(1, 13):
        with running(SUBJECT, "stamps", *(part for setting in settings for part in ("-c", setting))) as process:
            first, second = process.stdout.readline(), process.stdout.readline()
            assert first == second
            if seen >= 0:
                assert int(re.fullmatch(r"resumed 2000 \[(\d+)\]\n", first)[1]) >= seen
            for _ in range(commits):
                seen = int(process.stdout.readline().split()[1])


def test_exactly_once_output_is_exact_after_sigkills(tmp_path):
    job = [EXAMPLES / "exactly_once", tmp_path, "-c", "topology.state.checkpoint.interval.ms=2"]
    # Each run is killed as a file appears, which is between the two phases of a commit or just after them.
    for _ in range(3):
        before = {file.stem for file in tmp_path.glob("[0-9]*")}
        with running(*job, 3_000_000_000):
            eventually(lambda known=before: {file.stem for file in tmp_path.glob("[0-9]*")} - known)
    position = json.loads(output(TEACUP, "state", "entries", tmp_path / "job.db", "orders"))["value"]
    seconds = position // 1000 + 2
    output(*job, seconds * 1000)
    cakes = [len(range(-start % 3, 1000, 3)) for start in range(0, seconds * 1000, 1000)]
    assert sorted(line for file in tmp_path.glob("*.txt") for line in lines_of(file)) == sorted(
        f"{(second + 1) * 1000} {item} {count}"
        for second, cake in enumerate(cakes)
        for item, count in [("cake", cake), ("tea", 1000 - cake)]
    )


@pytest.mark.parametrize("mode", [[], ["--seed", "5"]])
@pytest.mark.parametrize(
    ("command", "lines"),
    [
        (["look_up"], ["India: 10000 orders", "Kenya: 20000 orders"]),
        (["replay"], ["order 1 failed", "order 3 is done"]),
        (
            ["gray_upgrade"],
            [
                "UPGRADING: version 1 served 5, version 2 served 5",
                "ACTIVE: version 1 served 10, version 2 served 0",
            ],
        ),
        (["stateful_count", "a", "b", "a"], ['"a" 2']),
        (["windows"], ["up to 5000 ms: 3", "up to 10000 ms: 13", "up to 15000 ms: 110", "up to 20000 ms: 100"]),
        (["batches"], ["day 0: 0", "day 2: 100"]),
        (["state_spout"], ["cake costs 5"]),
        (["python_word_count", PYTHON], ["i\t3", "fleas\t2"]),
    ],
)
def test_each_example_runs(command, lines, mode):
    assert set(lines) <= set(output(EXAMPLES / command[0], *command[1:], *mode).splitlines())


def test_daily_sales_brings_its_rows_up_to_date(tmp_path):
    sales = tmp_path / "sales.csv"
    sales.write_text((ROOT / "examples/daily_sales/sales.csv").read_text())
    output(EXAMPLES / "daily_sales", sales, tmp_path / "out.db")
    with sales.open("a") as file:
        file.write("Paris,2024-03-30T12:00:00+01:00,1\n")
    output(EXAMPLES / "daily_sales", sales, tmp_path / "out.db")
    with closing(sqlite3.connect(tmp_path / "out.db")) as database:
        rows = database.execute("SELECT shop, datetime(day / 1000, 'unixepoch'), cents FROM takings ORDER BY 1, 2")
        assert rows.fetchall() == [
            ("Lyon", "2024-03-29 23:00:00", 350),
            ("Lyon", "2024-03-30 23:00:00", 420),
            ("Paris", "2024-03-29 23:00:00", 751),
        ]


def test_a_user_benchmarks_their_own_keys():
    printed = output(EXAMPLES / "grouping_benchmark", input="\ufeffa\r\n\r\nbb")
    assert re.search(r"^byLength +40,000 .* 4\.00 +1\.00$", printed, re.M)
    assert re.search(r"byLength does \d+ tuples/s, imbalance 4$", printed)


def test_code_in_the_manual_is_code_that_is_built():
    built = "".join("".join(path.read_text().split()) for path in (ROOT / "examples").rglob("*.?pp"))
    pages = [ROOT / "README.md", *(ROOT / "docs").glob("*.md")]
    blocks = [block for page in pages for block in re.findall(r"```cpp\n(.*?)```", page.read_text(), re.S)]
    assert blocks and [block for block in blocks if "".join(block.split()) not in built] == []
