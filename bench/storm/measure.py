"""Measures Apache Storm: its LocalCluster, and two splitters on a real cluster. Prints Google Benchmark's JSON."""

import json
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
Row = dict[str, str | float]


def output_of(*command: str | Path) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True, timeout=900).stdout


def local_cluster(corpus: str) -> Iterator[Row]:
    classes = f"{ROOT}/build/java/peers.jar:{ROOT}/build/java/lib/*"
    printed = output_of("java", "-Xmx4g", "-XX:+UseParallelGC", "-cp", classes, "LocalClusterPeer", corpus)
    for _, name, figure, value in (line.split() for line in printed.splitlines() if line.startswith("result ")):
        yield {"run_name": name, figure: float(value)}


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
