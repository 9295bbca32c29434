"""Turns Google Benchmark's JSON into one table, saved results and charts, and compares saved results.

report.py report FOLDER RAW.json...
report.py compare OLD.json NEW.json
"""

import json
import sys
from pathlib import Path
from statistics import median

from charts import write_charts
from targets import Results, judge, with_means

FIGURES = [
    "per_second",
    "cores",
    "imbalance",
    "allocations",
    "p50_us",
    "p99_us",
    "p999_us",
    "microseconds",
    "megabytes",
    "percent",
    "speedup",
    "seconds",
    "gap_milliseconds",
    "copies",
    "worst_error",
    "misranked",
]
FORMAT = {"format": "teacup-bench", "version": 1}


def spell(number: float) -> str:
    return f"{number:,.0f}" if number >= 1000 else f"{number:.3g}"


def print_table(rows: list[list[str]]) -> None:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        print("  ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True)).rstrip())


def medians(paths: list[str]) -> Results:
    samples: dict[str, dict[str, list[float]]] = {}
    for path in paths:
        raw = json.loads(Path(path).read_text())
        for row in raw["benchmarks"]:
            if row.get("run_type") != "aggregate":
                figures = samples.setdefault(row["run_name"].split("/iterations:")[0], {})
                for figure in FIGURES:
                    if figure in row:
                        figures.setdefault(figure, []).append(row[figure])
    return {name: {figure: median(values) for figure, values in samples[name].items()} for name in sorted(samples)}


def report(folder: Path, paths: list[str]) -> None:
    results = with_means(medians(paths))
    rows = [
        [name, "  ".join(f"{figure} {spell(value)}" for figure, value in figures.items())]
        for name, figures in results.items()
    ]
    rows += [
        [f"target: {name}", f"{spell(value)}, wanted {bound}: {'met' if met else 'MISSED'}"]
        for name, value, bound, met in judge(results)
    ]
    print_table([["benchmark", "medians"], *rows])
    (folder / "results.json").write_text(json.dumps({**FORMAT, "results": results}, indent=1) + "\n")
    write_charts(results, folder)
    print(f"results.json and the charts are in {folder}", file=sys.stderr)


def load(path: str) -> Results:
    try:
        saved = json.loads(Path(path).read_bytes())
    except (OSError, ValueError, RecursionError) as error:
        sys.exit(f"cannot read {path}: {error}")
    if not isinstance(saved, dict) or {key: saved.get(key) for key in FORMAT} != FORMAT or "results" not in saved:
        sys.exit(f"{path} is not a results.json of version {FORMAT['version']} from scripts/bench")
    results: Results = saved["results"]
    return results


def compare(old: Results, new: Results) -> None:
    rows = [["benchmark", "figure", "old", "new", "new / old"]]
    for name in sorted(old.keys() & new.keys()):
        for figure in sorted(old[name].keys() & new[name].keys()):
            before, after = old[name][figure], new[name][figure]
            rows.append([name, figure, spell(before), spell(after), spell(after / before) if before else "-"])
    print_table(rows)


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["report", out, *raw]:
            report(Path(out), raw)
        case ["compare", first, second]:
            compare(load(first), load(second))
        case _:
            sys.exit("a comparison takes two results.json files")
