"""Bar charts of a run, as SVG."""

import re
from html import escape
from pathlib import Path

from targets import Results

# File, title, figure, unit, and the benchmarks, whose group is a bar's label.
CHARTS = [
    (
        "wordcount",
        "Word count, million words a second",
        "per_second",
        1e6,
        r"wordcount/(.*)|(storm/(?:un)?acked/.*)",
    ),
    (
        "groupings",
        "Zipf words from 1 sender to 8 receivers, million emits a second",
        "per_second",
        1e6,
        r"cluster/(\w+)/zipf/short/to8/from1/unacked",
    ),
    (
        "imbalance",
        "Zipf words to 64 receivers, busiest task over the mean",
        "imbalance",
        1.0,
        r"routing/(\w+)/zipf/short/to64",
    ),
]


def bar_chart(title: str, bars: dict[str, float]) -> str:
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="640" height="{50 + 24 * len(bars)}"',
        'font-family="sans-serif" font-size="13">',
        '<rect width="100%" height="100%" fill="white"/>',
        f'<text x="12" y="24" font-weight="bold">{escape(title)}</text>',
    ]
    for index, (label, value) in enumerate(sorted(bars.items(), key=lambda bar: -bar[1])):
        y, width = 40 + 24 * index, 420 * value / max(bars.values())
        parts.append(f'<text x="150" y="{y + 13}" text-anchor="end">{escape(label)}</text>')
        parts.append(f'<rect x="158" y="{y}" width="{width:.1f}" height="17" rx="2" fill="#14968a"/>')
        parts.append(f'<text x="{164 + width:.1f}" y="{y + 13}">{value:.3g}</text>')
    return "\n".join([*parts, "</svg>\n"])


def write_charts(results: Results, folder: Path) -> None:
    for file, title, figure, unit, pattern in CHARTS:
        matches = filter(None, (re.fullmatch(pattern, name) for name in results))
        bars = {match[match.lastindex or 0]: results[match[0]][figure] / unit for match in matches}
        if bars:
            (folder / f"{file}.svg").write_text(bar_chart(title, bars))
