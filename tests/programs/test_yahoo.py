import json
import random
import sqlite3
from collections import Counter
from contextlib import closing

import pytest
from programs import EXAMPLES, eventually, output, run, running


@pytest.fixture
def job(tmp_path):
    """The command, and the counts that it must give."""
    chance, views = random.Random(1), Counter()
    (tmp_path / "ads.csv").write_text("ad_id,campaign_id\n" + "".join(f"{ad},c{ad % 7}\n" for ad in range(50)))
    with open(tmp_path / "events.jsonl", "w") as events:
        for n in range(100_000):
            ad, kind, time = (
                chance.randrange(50),
                chance.choice(["view", "click"]),
                5000 + 5 * n - chance.randrange(2001),
            )
            print(
                json.dumps({"ad_id": ad, "event_type": kind, "event_time": time if n % 2 else str(time)}),
                file=events,
            )
            views[f"c{ad % 7}", -(-time // 10_000) * 10_000] += kind == "view"
    return [EXAMPLES / "yahoo", tmp_path / "events.jsonl", tmp_path / "ads.csv", tmp_path / "out.db"], dict(+views)


def counts_in(path):
    with closing(sqlite3.connect(path)) as database:
        return {
            (row[0], row[1]): row[2]
            for row in database.execute("SELECT campaign_id, window_end, views FROM counts")
        }


def test_the_counts_are_exact_however_often_it_runs_and_whatever_is_deleted(job, tmp_path):
    command, expected = job
    for deleted in [None, None, "out.db", "out.db.state"]:
        if deleted:
            (tmp_path / deleted).unlink()
        output(*command)
        assert counts_in(command[3]) == expected


def test_it_resumes_after_each_kill(job):
    """The events come through a pipe, so that each kill falls before the end."""
    command, expected = job
    text = command[1].read_text()
    piped = [command[0], "-", *command[2:], "-c", "topology.state.checkpoint.interval.ms=1"]
    output(*piped, input="")
    for part in range(1, 6):
        with running(*piped) as process:
            process.stdin.write(text[: len(text) * part // 6])
            process.stdin.flush()
            eventually(lambda part=part: len(counts_in(command[3])) >= len(expected) * (part - 0.5) / 6)
    output(*piped, input=text)
    assert counts_in(command[3]) == expected


def test_a_bad_record_is_named_and_once_mended_the_job_goes_on(job):
    command, expected = job
    lines = command[1].read_text().splitlines(keepends=True)
    # The other task may checkpoint past the bad line, so the mend must keep the length for it to find its place.
    unclosed = lines[90_000].replace("}", " ")
    command[1].write_text("".join([*lines[:90_000], unclosed, *lines[90_001:]]))
    result = run(*command, "-c", "topology.state.checkpoint.interval.ms=1")
    assert result.returncode == 1 and "events.jsonl:90001: it is not a whole JSON object" in result.stderr
    command[1].write_text("".join(lines))
    output(*command)
    assert counts_in(command[3]) == expected
