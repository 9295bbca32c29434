"""Crashes, slow code and kills on Apache Storm."""

import json
import os
import random
import signal
import sqlite3
from collections import Counter
from contextlib import closing
from pathlib import Path

from flux import KAFKA, made, write_flux
from programs import BUILD, ROOT, TEACUP, eventually, lines_of, output
from servers import in_redis


def daemon(name):
    watcher = (ROOT / f"build/storm/{name}.pid").read_text().strip()
    return int(Path(f"/proc/{watcher}/task/{watcher}/children").read_text())


def workers():
    """The JVMs of this cluster that have started the program."""
    hosts = [int(file.name) for file in (ROOT / "build/storm/storm-local/workers").glob("*/pids/*")]
    found = []
    for pid in hosts:
        stat = Path(f"/proc/{pid}/stat")
        if stat.exists() and (words := stat.read_text().split())[1] == "(loader)":
            found.append(int(words[3]))
    return found


def test_a_crash_and_an_exception_are_reported_with_their_task(storm, tmp_path):
    storm("accidents", tmp_path / "log")
    eventually(lambda: lines_of(tmp_path / "log") == ['ack ["items", 0]'])
    errors = sorted(line for line in storm("--info", "accidents").splitlines() if line.startswith("error"))
    assert len(errors) == 2 and all(line.startswith('error in "victim": ') for line in errors), errors
    assert '"victim" (task 4) threw while executing ["poison", 0]' in errors[0] and "it was poisoned" in errors[0]
    assert '"victim" (task 4)' in errors[1] and 'crashed with SIGSEGV while executing ["poison", 0]' in errors[1]


def test_slow_code_does_not_look_dead(storm, tmp_path):
    storm("sluggish", tmp_path / "log")
    eventually(lambda: len(lines_of(tmp_path / "log")) >= 2)
    assert lines_of(tmp_path / "log") == ["start", 'ack ["items", 0]']


def test_floods_neither_fill_the_heap_nor_time_out_nor_block_a_cycle(storm, tmp_path):
    storm("floods", tmp_path / "log")
    eventually(lambda: len(lines_of(tmp_path / "log")) >= 5)
    assert sorted(lines_of(tmp_path / "log")) == ["bytes", "rounds", "table 300", "table 300", "work"]


def test_yahoo_from_kafka_is_exact_through_kills_and_a_rescale(storm, kafka, redis, topic, tmp_path):
    chance, expected, out = random.Random(1), Counter(), tmp_path / "out.db"
    (tmp_path / "ads.csv").write_text("ad_id,campaign_id\n" + "".join(f"a{n},c{n % 10}\n" for n in range(100)))
    writer = made(KAFKA + "bolt.KafkaBolt", kafka.address, topic, withMessageField=["line"])
    feed = write_flux(tmp_path / "feed.yaml", {"in": made("teacup.FileSpout", "events"), "out": writer})
    sent = 0

    def send():
        """A minute of events. Returns the end of the last window that they close."""
        nonlocal sent
        with open(tmp_path / "events", "w") as events:
            for n in range(sent, sent + 60_000):
                ad, kind, time = chance.randrange(100), chance.choice(["view", "click"]), n + chance.randrange(1500)
                print(json.dumps({"ad_id": f"a{ad}", "event_type": kind, "event_time": time}), file=events)
                expected[f"c{ad % 10}", -(-time // 10_000) * 10_000] += kind == "view"
        output(TEACUP, "run", feed, cwd=tmp_path)
        sent += 60_000
        return sent - 10_000

    def counts():
        if not out.exists():
            return {}
        with closing(sqlite3.connect(out, timeout=60)) as database:
            if not database.execute("SELECT 1 FROM sqlite_master WHERE name = 'counts'").fetchall():
                return {}
            return {
                row[:2]: row[2] for row in database.execute("SELECT campaign_id, window_end, views FROM counts")
            }

    def reach(end):
        eventually(lambda: sum(window == end for _, window in counts()) == 10)

    closed = send()
    arguments = [kafka.address, topic, tmp_path / "ads.csv", out, "-c", "topology.workers=2", *in_redis(redis)]
    storm(*arguments, program=BUILD / "tests/yahoo_from_kafka")
    reach(closed)
    storm("--kill", "yahoo", "--wait-secs", "0")
    eventually(lambda: not workers())
    storm(*arguments, "-c", "topology.tasks=3", program=BUILD / "tests/yahoo_from_kafka")
    reach(send())
    first_workers = workers()
    assert len(first_workers) == 2
    # One of the two has the coordinator and the connection to Redis.
    for victim in [first_workers[0], first_workers[1], daemon("nimbus")]:
        send()
        os.kill(victim, signal.SIGKILL)
        reach(closed := send())
    assert {key: views for key, views in counts().items() if key[1] <= closed} == {
        key: views for key, views in expected.items() if key[1] <= closed and views
    }
    assert "yahoo" in storm("--list", "-c", "storm.nimbus.retry.times=100")
