"""Measures Apache Storm: its LocalCluster, and two splitters on a real cluster. Prints Google Benchmark's JSON."""

import json
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from itertools import product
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


def splitter(name: str, nimbus: str, corpus: str, *command: Path) -> Row:
    program = ROOT / "build/release/bench/storm_splitter"
    with tempfile.TemporaryDirectory() as folder:
        result = Path(folder, "rate")
        output_of(program, corpus, result, *command, "--submit", nimbus)
        deadline = time.monotonic() + 300
        while not result.exists() and time.monotonic() < deadline:
            time.sleep(0.5)
        row: Row = {"run_name": name, "per_second": float(result.read_text()) * 10, "megabytes": peak_megabytes()}
    output_of(program, "--kill", "splitter", "--wait-secs", "0", "--submit", nimbus)
    return row


def main(corpus: str) -> None:
    rows = list(local_cluster(corpus))
    nimbus = output_of(ROOT / "scripts/storm-cluster", "start").split()[-1]
    rows.append(splitter("storm/splitter/cpp", nimbus, corpus))
    python = (ROOT / "build/venv/bin/python", ROOT / "examples/python/split.py")
    rows.append(splitter("storm/splitter/pystorm", nimbus, corpus, *python))
    json.dump({"benchmarks": rows}, sys.stdout)


if __name__ == "__main__":
    main(sys.argv[1])
