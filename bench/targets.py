"""The speed that Teacup aims for, as ratios within one run."""

from collections.abc import Iterator
from statistics import geometric_mean

Results = dict[str, dict[str, float]]

SHAPES = [
    "integer", "named_stream", "two_subscribers", "by_two_integers", "by_uuid", "string60", "string400",
    "seven_fields", "chain", "chain_acked",
]  # fmt: skip

ON_STORM = "storm/cluster/"

# What it is, the figure, the benchmark, the benchmark that it is divided by, and the bound.
# A name that ends in "/" stands for the best of the peer's tunings.
TARGETS = [
    ("word count program / awk", "per_second", "program/wordcount", "program/awk", ">= 2.5"),
    ("word count program on streams / awk", "per_second", "program/wordcount_streams", "program/awk", ">= 5"),
    ("word count program / by hand", "per_second", "program/wordcount", "program/peer", ">= 0.25"),
    (
        "word count program on streams / by hand",
        "per_second",
        "program/wordcount_streams",
        "program/peer",
        ">= 0.75",
    ),
    *[
        (f"{job} on streams / plain loop", "per_second", f"jobs/{job}/teacup", f"jobs/{job}/loop", ">= 1")
        for job in ["nexmark5", "nexmark8"]
    ],
    *[
        (f"{job} on streams / oneTBB", "per_second", f"jobs/{job}/teacup", f"jobs/{job}/tbb", ">= 0.9")
        for job in ["wordcount", "yahoo"]
    ],
    *[
        (f"{job} on streams / {peer}{what}", figure, f"jobs/{job}/teacup", f"jobs/{job}/{peer.lower()}/", bound)
        for job in ["wordcount", "yahoo", "nexmark5", "nexmark8"]
        for peer in ["Flink", "Storm"]
        for what, figure, bound in [("", "per_second", ">= 10"), (", memory", "megabytes", "<= 0.1")]
    ],
    ("compiling ten stages, microseconds", "microseconds", "compile/ten_stages", "", "<= 10000000"),
    ("word count / plain loop", "per_second", "wordcount/teacup", "wordcount/loop", ">= 1"),
    ("word count / oneTBB", "per_second", "wordcount/teacup", "wordcount/tbb/", ">= 0.65"),
    ("word count in runs / oneTBB", "per_second", "wordcount/runs", "wordcount/tbb/", ">= 1"),
    ("the same, oneTBB with vectors", "per_second", "wordcount/runs", "wordcount/tbb_vector/", ">= 1"),
    ("acked / unacked, in runs", "per_second", "wordcount/runs_acked", "wordcount/runs", ">= 0.85"),
    ("64 executors / 2, in runs", "per_second", "wordcount/runs_executors64", "wordcount/runs", ">= 0.8"),
    ("acked / unacked", "per_second", "wordcount/acked", "wordcount/teacup", ">= 0.85"),
    ("word count / Storm", "per_second", "wordcount/teacup", "storm/unacked/", ">= 10"),
    ("acked / Storm acked", "per_second", "wordcount/acked", "storm/acked/", ">= 10"),
    *[
        (f"prediction, {name}: {figure}", figure, name, "", bound)
        for name, error in [
            ("prediction/waiting/400us", 0.1),
            ("prediction/waiting/2000us", 0.1),
            ("prediction/computing", 0.1),
            ("storm/prediction", 0.25),
        ]
        for figure, bound in [("worst_error", f"<= {error}"), ("misranked", "<= 0")]
    ],
    ("groupings of a million keys, seconds", "seconds", "prediction/command/tasks32", "", "<= 20"),
    *[
        (f"hotKey's imbalance, Zipf {power}", "imbalance", f"hot_keys/predicted/hotKey/zipf{power}", "", "<= 1.05")
        for power in ["1", "1.2", "1.5", "2"]
    ],
    ("hotKey's copies of a key", "copies", "hot_keys/predicted/hotKey/zipf1.2", "", "<= 2"),
    *[
        (f"hotKey / partialKey, {case}", "per_second", name.format("hotKey"), name.format("partialKey"), bound)
        for case, name, bound in [
            ("throughput", "hot_keys/predicted/{}/zipf1.2", ">= 2.5"),
            *[(f"routing to {tasks}", f"hot_keys/routing/{{}}/to{tasks}", ">= 0.7") for tasks in [8, 32, 100]],
        ]
    ],
    ("shuffle / moodycamel", "per_second", "shuffle/teacup", "shuffle/moodycamel", ">= 2"),
    *[
        (f"allocations for a tuple, {case}", "allocations", f"steady/{case}", "", "<= 0")
        for case in ["short/unacked", "short/acked", "1KiB/unacked", "1KiB/acked"]
    ],
    ("life cycle / two threads", "microseconds", "lifecycle/teacup", "lifecycle/two_threads", "<= 20"),
    ("Storm's life cycle / ours", "microseconds", "storm/lifecycle", "lifecycle/teacup", ">= 1000"),
    ("idle hops / threads", "p50_us", "hops/teacup", "hops/threads", "<= 2"),
    ("MB for 10,000 executors", "megabytes", "scale/executors10000", "", "<= 1000"),
    ("MB for 300 x 300", "megabytes", "scale/300x300/busy", "", "<= 1000"),
    *[
        (f"10 times the {unit}, {mode}", "microseconds", f"{name}{10 * few}", f"{name}{few}", "<= 15")
        for mode in ["threads", "simulated"]
        for unit, few in [("tasks", 6553), ("executors", 2499)]
        for name in [f"growth/{mode}/{unit}"]
    ],
    ("64 executors / 2", "per_second", "wordcount/executors64", "wordcount/teacup", ">= 0.8"),
    ("idle, % of a core", "percent", "idle/polling", "", "<= 1"),
    ("simulated test / two threads", "microseconds", "simulation/ten_tuples", "lifecycle/two_threads", "<= 10"),
    ("simulated hour / real", "speedup", "simulation/hour", "", ">= 100000"),
    ("rebalance / submission", "microseconds", "pause/rebalance", "pause/submit", "<= 3"),
    ("hot deploy / submission", "microseconds", "pause/hot_deploy", "pause/submit", "<= 3"),
    ("upgrade / submission", "microseconds", "pause/upgrade", "pause/submit", "<= 3"),
    ("look-ups of 20 ms in a second", "per_second", "async/look_up", "", ">= 45000"),
    ("simulated test, microseconds", "microseconds", "simulation/ten_tuples", "", "<= 500"),
    ("4 workers / 1", "per_second", "wordcount/workers4", "wordcount/teacup", ">= 0.8"),
    ("state in memory / acked", "per_second", "long/stateful_memory", "long/acked", ">= 0.7"),
    ("state on SQLite / acked", "per_second", "long/stateful_sqlite", "long/acked", ">= 0.5"),
    ("3 million keys on SQLite / plain map", "megabytes", "large_state/running", "large_state/plain_map", "<= 1.5"),
    ("longest gap between polls, ms", "gap_milliseconds", "large_state/running", "", "<= 50"),
    ("restart with 5 million keys, seconds", "seconds", "large_state/restart", "", "<= 3"),
    ("exactly once in memory / none", "per_second", "long/exactly_once_memory", "long/no_guarantee", ">= 0.9"),
    ("exactly once on SQLite / none", "per_second", "long/exactly_once_sqlite", "long/no_guarantee", ">= 0.9"),
    (
        "checkpoint, 10 times the keys",
        "microseconds",
        "checkpoint/keys1000000/changes1000",
        "checkpoint/keys100000/changes1000",
        "<= 1.5",
    ),
    (
        "checkpoint, 10 times the changes",
        "microseconds",
        "checkpoint/keys1000000/changes10000",
        "checkpoint/keys1000000/changes1000",
        "<= 15",
    ),
    (
        "aggregates, 10 times the events",
        "megabytes",
        "aggregate/events10000000",
        "aggregate/events1000000",
        "<= 1.2",
    ),
    (
        "10 times the stateful edges",
        "microseconds",
        "growth/stateful/tasks1000",
        "growth/stateful/tasks316",
        "<= 15",
    ),
    ("window of 100,000 / of 10", "per_second", "window/length100000", "window/length10", ">= 0.8"),
    ("buffered / aggregating windows", "per_second", "event_time/buffered", "event_time/aggregating", ">= 0.5"),
    ("overlap of 100 / tumbling", "per_second", "event_time/overlap100", "event_time/aggregating", ">= 0.7"),
    ("a source a day ahead / level", "megabytes", "event_time/a_day_ahead", "event_time/level_sources", "<= 1.5"),
    (
        "windows, exactly / at least once",
        "per_second",
        "event_time/exactly-once",
        "event_time/at-least-once",
        "<= 2",
    ),
    (
        "windows' memory, at least / exactly once",
        "megabytes",
        "event_time/memory/at-least-once",
        "event_time/memory/exactly-once",
        "<= 2",
    ),
    ("Yahoo / plain loop", "per_second", "yahoo/teacup", "yahoo/loop", ">= 1.4"),
    ("Yahoo from a gzipped file / gzip -dc", "per_second", "gzipped/teacup", "gzipped/gzip", ">= 0.8"),
    ("its memory, 10 times the events", "megabytes", "gzipped/teacup", "gzipped/teacup_tenth", "<= 1.2"),
    ("MB for Yahoo", "megabytes", "yahoo/teacup", "", "<= 100"),
    ("Yahoo's memory, 10 times the events", "megabytes", "yahoo/teacup", "yahoo/teacup_tenth", "<= 1.2"),
    *[
        (f"Kafka spout {guarantee} / bare", "per_second", f"kafka/{guarantee}/", "kafka/bare/", ">= 0.8")
        for guarantee in ["at_least_once", "exactly_once"]
    ],
    ("first result from Flux, microseconds", "microseconds", "flux/first_result", "", "<= 1000000"),
    ("dashboard open / closed", "per_second", "long/dashboard", "long/unacked", ">= 0.95"),
    *[
        (
            f"on Storm, {mode}, bridge / java",
            "per_second",
            f"{ON_STORM}bridge/{mode}/",
            f"{ON_STORM}java/{mode}/",
            ">= 0.8",
        )
        for mode in ["unacked", "acked"]
    ],
    (
        "on Storm, streams exactly once / java",
        "per_second",
        f"{ON_STORM}streams/exactly_once/",
        f"{ON_STORM}java/",
        ">= 1",
    ),
    (
        "on Storm, acked, streams / java",
        "per_second",
        f"{ON_STORM}streams/acked/",
        f"{ON_STORM}java/acked/",
        ">= 1",
    ),
]


def with_means(results: Results) -> Results:
    """Adds the geometric mean of the shapes, where all of them have run."""
    names = [f"shape/{shape}" for shape in SHAPES]
    if not all(name in results for name in names):
        return results
    mean = geometric_mean(results[name]["per_second"] for name in names)
    return results | {"shape/mean": {"per_second": mean}}


def best(results: Results, name: str, figure: str) -> float | None:
    matching = [key for key in results if key == name or (name.endswith("/") and key.startswith(name))]
    choose = max if figure == "per_second" else min
    return choose((results[key][figure] for key in matching), default=None)


def judge(results: Results) -> Iterator[tuple[str, float, str, bool]]:
    """Each target that the run has the figures for: its name, its value, its bound, and whether that is met."""
    for name, figure, ours, peer, bound in TARGETS:
        value, divisor = best(results, ours, figure), best(results, peer, figure) if peer else 1.0
        if value is not None and divisor:
            sign, limit = bound.split()
            ratio = value / divisor
            yield name, ratio, bound, ratio >= float(limit) if sign == ">=" else ratio <= float(limit)
