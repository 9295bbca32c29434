"""Measures Apache Storm: its LocalCluster, and word count on a real cluster. Prints Google Benchmark's JSON."""

import json
import random
import re
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from itertools import pairwise, product
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
Row = dict[str, str | float]


def output_of(*command: str | Path) -> str:
    ended = subprocess.run(command, check=False, stdout=subprocess.PIPE, text=True, timeout=900)
    if ended.returncode != 0:
        sys.exit(f"{ended.stdout[-4000:]}\n{command[0]} ended with status {ended.returncode}")
    return ended.stdout


def peer(*arguments: str) -> float:
    classes = f"{ROOT}/build/java/peers.jar:{ROOT}/build/java/lib/*"
    printed = output_of("java", "-Xmx4g", "-XX:+UseParallelGC", "-cp", classes, "LocalClusterPeer", *arguments)
    return next(float(line.split()[1]) for line in printed.splitlines() if line.startswith("result "))


def local_cluster(corpus: str) -> Iterator[Row]:
    for mode, batch in product(["unacked", "acked"], ["100", "1000"]):
        yield {"run_name": f"storm/{mode}/{batch}", "per_second": peer(corpus, mode, batch)}
    yield {"run_name": "storm/lifecycle", "microseconds": peer()}


def peak_megabytes() -> float:
    """Of the largest process that this cluster runs our program in."""
    peaks = [0.0]
    for process in Path("/proc").glob("[0-9]*"):
        try:
            if (process / "exe").readlink().is_relative_to(ROOT / "build/storm"):
                peaks.append(int((process / "status").read_text().split("VmHWM:")[1].split()[0]) * 1024 / 1e6)
        except OSError:
            continue
    return max(peaks)


def per_second(folder: Path, seconds: int = 20) -> float:
    """Each counting task notes its time and its total every second. The warm-up lasts as long as the timing."""
    deadline = time.monotonic() + 180
    while time.monotonic() < deadline:
        time.sleep(1)
        logs = [
            [[float(word) for word in line.split()] for line in file.read_text().splitlines()]
            for file in folder.iterdir()
        ]
        if logs and all(log and log[-1][0] - log[0][0] >= 2 * seconds for log in logs):
            if any(later[1] < earlier[1] for log in logs for earlier, later in pairwise(log)):
                sys.exit("a worker has died during the benchmark")
            spans = [(next(entry for entry in log if entry[0] - log[0][0] >= seconds), log[-1]) for log in logs]
            return sum((last[1] - first[1]) / (last[0] - first[0]) for first, last in spans)
    sys.exit(f"the topology on Apache Storm has not run for {2 * seconds} s")


@contextmanager
def redis() -> Iterator[str]:
    """The address of a server that syncs each commit."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    with tempfile.TemporaryDirectory() as folder:
        flags = ["--bind", "127.0.0.1", "--port", str(port), "--appendonly", "yes", "--appendfsync", "always"]
        with subprocess.Popen(["redis-server", *flags], cwd=folder, stdout=subprocess.DEVNULL) as server:
            try:
                yield f"redis://127.0.0.1:{port}"
            finally:
                server.kill()


def word_count(engine: str, mode: str, batch: int, nimbus: str, corpus: str) -> Row:
    """The engine is java, bridge or streams."""
    program = ROOT / "build/release/bench/storm_word_count"
    settings: dict[str, int | str] = {
        "topology.workers": 2,
        "topology.acker.executors": 2 if mode == "acked" else 0,
        "topology.max.spout.pending": 5000,
        "topology.producer.batch.size": batch,
        "topology.transfer.batch.size": batch,
    }
    if (engine, mode) == (
        "streams",
        "acked",
    ):  # Its counts are state, so a line is acked only at the next checkpoint.
        settings |= {"topology.max.spout.pending": 100_000, "topology.state.checkpoint.interval.ms": 200}
        settings["topology.state.provider"] = "memory"
    with tempfile.TemporaryDirectory() as folder, ExitStack() as servers:
        if mode == "exactly_once":
            settings |= {
                "topology.state.provider": "redis",
                "topology.state.provider.config": servers.enter_context(redis()),
            }
        if engine == "java":
            java = ROOT / "build/java"
            classes = f"{java}/peers.jar:{ROOT}/build/storm/conf:{java}/lib/*"
            options = ",".join(f"{key}={value}" for key, value in settings.items())
            flags = [f"-Dstorm.jar={java}/peers.jar", f"-Dstorm.options={options}", "-cp", classes]
            output_of("java", *flags, "ClusterWordCount", corpus, folder, mode)
        else:
            flags = [f"-c{key}={value}" for key, value in settings.items()]
            output_of(
                program,
                corpus,
                folder,
                mode,
                "streams" if engine == "streams" else "bolts",
                *flags,
                "--submit",
                nimbus,
            )
        row: Row = {
            "run_name": f"storm/cluster/{engine}/{mode}/{batch}",
            "per_second": per_second(Path(folder)),
        }
        if engine != "java":
            row["megabytes"] = peak_megabytes()
        output_of(program, "--kill", "words", "--wait-secs", "0", "--submit", nimbus)
        time.sleep(5)  # Its workers end.
    return row


def predictions(nimbus: str) -> Row:
    """Compares what teacup groupings predicts for a bolt that waits with what that bolt does on two workers."""
    program = ROOT / "build/release/bench/storm_waiting_bolt"
    tasks, milliseconds, pending = "32", "5", "500"
    ranks = range(1, 5001)
    drawn = random.Random(0).choices(ranks, [rank**-1.2 for rank in ranks], k=100_000)
    row: Row = {"run_name": "storm/prediction"}
    pairs = []
    with tempfile.NamedTemporaryFile("w") as keys:
        print(*drawn, sep="\n", file=keys, flush=True)
        flags = ["--tasks", tasks, "--cost", f"{milliseconds}ms", "--pending", pending, "--json"]
        advice = json.loads(output_of(ROOT / "scripts/teacup", "groupings", keys.name, *flags))
        settings = ["-ctopology.workers=2", f"-ctopology.max.spout.pending={pending}", "--submit", nimbus]
        for grouping in advice["groupings"]:
            if not grouping["sweep"]:
                continue
            with tempfile.TemporaryDirectory() as folder:
                output_of(program, keys.name, folder, grouping["name"], tasks, milliseconds, *settings)
                real = per_second(Path(folder), 10)
                output_of(program, "--kill", "waiting", "--wait-secs", "0", "--submit", nimbus)
                time.sleep(5)  # Its workers end.
            row[grouping["name"]] = grouping["tuples_per_second"] / real
            pairs.append((grouping["tuples_per_second"], real))
    row["worst_error"] = max(abs(predicted / real - 1) for predicted, real in pairs)
    row["misranked"] = sum(one[0] > 1.05 * other[0] and one[1] < other[1] for one, other in product(pairs, pairs))
    return row


def main(corpus: str, pattern: str) -> None:
    """It measures the groups whose names match the pattern."""
    rows = list(local_cluster(corpus)) if re.search(pattern, "storm/local") else []
    nimbus = output_of(ROOT / "scripts/storm-cluster", "start").split()[-1]
    cases = [
        *[(engine, mode, 1) for mode in ["unacked", "acked"] for engine in ["java", "bridge"]],
        *[("java", mode, 100) for mode in ["unacked", "acked"]],  # The bridge has no use for Storm's batches.
        *[("streams", mode, 1) for mode in ["acked", "exactly_once"]],
    ]
    for engine, mode, batch in cases:
        if re.search(pattern, f"storm/cluster/{engine}/{mode}/{batch}"):
            rows.append(word_count(engine, mode, batch, nimbus, corpus))
    if re.search(pattern, "storm/prediction"):
        rows.append(predictions(nimbus))
    json.dump({"benchmarks": rows}, sys.stdout)


if __name__ == "__main__":
    main(sys.argv[1], sys.argv[2])
