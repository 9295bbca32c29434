"""The same topologies on Teacup and on Apache Storm."""

import json
import os
from collections import Counter

import pytest
from programs import ROOT, SUBJECT, eventually, lines_of, output, run
from servers import in_redis

SEED = os.environ.get("TEACUP_SEED", "1")
BY_CHANCE = ("got shuffle ", "got none ", "got local ")


def starting(lines, prefixes):
    return [line for line in lines if line.startswith(prefixes)]


def locally(scenario, file):
    output(SUBJECT, scenario, file, "--seed", "1", "--for", "20")
    return lines_of(file)


def test_task_ids_groupings_ticks_and_trees_agree(storm, tmp_path):
    here = locally("conformance", tmp_path / "here")
    storm("conformance", tmp_path / "there")
    eventually(lambda: len(lines_of(tmp_path / "there")) >= len(here))
    there = lines_of(tmp_path / "there")
    assert sorted(starting(here, "fail Trees")) == [f"fail Trees {index}" for index in (2, 3, 4, 5)]
    assert min(len(starting(here, f"{answer} forest")) for answer in ["ack", "fail"]) > 50

    def fixed(lines):
        return sorted(line for line in lines if not line.startswith(BY_CHANCE))

    def spread(lines, grouping):
        rows = [line.split() for line in starting(lines, grouping)]
        return sorted(int(row[3]) for row in rows), sorted(Counter(row[2] for row in rows).values())

    assert fixed(there) == fixed(here)
    assert spread(there, "got shuffle ") == spread(here, "got shuffle ") == (list(range(24)), [8, 8, 8])
    assert spread(there, "got local ") == spread(here, "got local ") == (list(range(24)), [24])
    assert spread(there, "got none ")[0] == spread(here, "got none ")[0]


def test_structs_cross_workers_between_the_stages_of_a_stream(storm, tmp_path):
    here = set(locally("parcels", tmp_path / "here"))
    assert len(here) == 4 and '{"id": 1, "inside": [{"id": -1, "inside": [], "weight": 2.0}]}' in here
    storm("parcels", tmp_path / "there")
    eventually(lambda: len(set(lines_of(tmp_path / "there"))) >= 4)
    assert set(lines_of(tmp_path / "there")) == here


@pytest.mark.parametrize("guarantee", ["at-least-once", "exactly-once"])
def test_every_kind_of_operator_gives_the_same_results(storm, redis, tmp_path, guarantee):
    kinds = {"totals", "sliding", "sessions", "alarms", "join", "typed"}
    arguments = [SEED, "-c", f"teacup.guarantee={guarantee}"]
    if guarantee == "exactly-once":
        # Without ackers, no worker has a way of its own to a spout.
        arguments[1:1] = ["no batches", "-c", "topology.acker.executors=0", "-c", "topology.workers=3"]
    else:
        kinds |= {"batch", "lookup"}
    output(SUBJECT, "operators", tmp_path / "here", *arguments)
    here = sorted(lines_of(tmp_path / "here"))
    assert {line.split()[0] for line in here} == kinds
    storm("operators", tmp_path / "there", *arguments, *in_redis(redis))
    eventually(lambda: len(lines_of(tmp_path / "there")) >= len(here))
    assert sorted(lines_of(tmp_path / "there")) == here
    assert "error in" not in storm("--info", "operators")


def test_values_groupings_hooks_timeouts_and_metrics_carry_over(storm, tmp_path):
    reporter = {"class": "org.apache.storm.metrics2.reporters.CsvStormReporter", "report.period": 1}
    reporter |= {"report.period.units": "SECONDS", "csv.log.dir": str(tmp_path / "metrics")}
    storm("carried", tmp_path / "there", SEED, "-c", f"topology.metrics.reporters={json.dumps([reporter])}")
    output(SUBJECT, "carried", tmp_path / "here", SEED)
    here = sorted(lines_of(tmp_path / "here"))
    assert starting(here, ("ack", "fail", "other")) == [
        'ack ["patient", 0]',
        'ack ["patient", 2]',
        'fail ["patient", 1]',
    ]
    eventually(lambda: len(lines_of(tmp_path / "there")) >= len(here))
    assert sorted(lines_of(tmp_path / "there")) == here
    assert len(set(lines_of(tmp_path / "there.processes"))) == 2

    def metric(name):
        files = (tmp_path / "metrics").rglob(f"*.fields.*{name}.csv")
        return sum(float(lines[-1].split(",")[1]) for lines in map(lines_of, files) if len(lines) > 1)

    expected = {"compared": 60, "half": 1.5, "places.count": 60, "places.le.10": 11, "places.sum": sum(range(60))}
    eventually(lambda: {name: metric(name) for name in expected} == expected)
    storm("--kill", "carried", "--wait-secs", "0")
    eventually(lambda: sorted(lines_of(tmp_path / "there.end")) == sorted(lines_of(tmp_path / "here.end")))


def test_own_timeouts_blocked_sources_and_drains(storm, tmp_path):
    here = sorted(locally("impatient", tmp_path / "here"))
    assert here == ['ack ["patient", 0]', 'fail ["impatient", 0]', "window 1000 2"]
    storm("impatient", tmp_path / "there")
    eventually(lambda: len(lines_of(tmp_path / "there")) >= len(here))
    assert sorted(lines_of(tmp_path / "there")) == here and lines_of(tmp_path / "there.flushes") == []
    storm("--deactivate", "impatient")
    assert set(eventually(lambda: lines_of(tmp_path / "there.flushes"))) == {"drain"}


def test_java_twins_have_the_same_windows_state_and_refusals(storm, tmp_path):
    mistakes = ["id", "component", "stream", "field", "name", "workers", "cycle"]
    java = ROOT / "build/java"
    classes = f"{java}/peers.jar:{ROOT}/build/storm/conf:{java}/lib/*"
    printed = output(
        "java", f"-Dstorm.jar={java}/peers.jar", "-cp", classes, "Twins", tmp_path / "there", *mistakes
    )
    refused_here = [
        f"refused {one}" for one in mistakes if run(SUBJECT, "invalid", one, "--validate").returncode != 0
    ]
    assert starting(printed.splitlines(), "refused ") == refused_here and len(refused_here) == 6

    here = locally("twin", tmp_path / "here")
    compared = ("window", "got", "sum", "ack")
    eventually(lambda: len(starting(lines_of(tmp_path / "there"), compared)) >= len(starting(here, compared)))
    there = lines_of(tmp_path / "there")
    for prefix in ["window tumbling", "window sliding", "window event", "sum"]:
        assert starting(there, prefix) == starting(here, prefix) != []
    assert sorted(starting(there, ("got", "ack"))) == sorted(starting(here, ("got", "ack")))
    for lines in (here, there):
        assert starting(lines, "state")[:3] == ["state init", "state prepare 0", "state commit 0"]
        assert starting(lines[lines.index("sum 1") :], ("state commit", "ack"))[0].startswith("state commit")
