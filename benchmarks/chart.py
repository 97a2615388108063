"""Draws the README's chart from the tables in docs/performance.md. Run `python -m benchmarks.chart`."""

import re
from pathlib import Path

DOCS = Path(__file__).parents[1] / "docs"
ROWS = {"Streaming": "Sopro, streaming", "Offline": "Sopro, offline", "All the audio": "VieNeu"}
BARS = [("makers' code", "#8a9290"), ("Alento", "#12897e")]
LEFT, LONGEST, BAR, GROUP, TOP = 150, 400, 22, 64, 64  # pixels


def draw(page):
    found = [
        re.search(rf"^\| {row} \| ([\d.]+) s \| ([\d.]+) s \((\S+)x\)", page, re.MULTILINE).groups() for row in ROWS
    ]
    scale, height = LONGEST / max(float(theirs) for theirs, _, _ in found), TOP + GROUP * len(ROWS)
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="720" height="{height}" style="font: 14px sans-serif">',
        f'<rect width="720" height="{height}" rx="10" fill="#f5f4ef"/>',
        '<text x="16" y="28" font-size="16" font-weight="bold">Seconds to make 10 s of speech on 2 CPU cores</text>',
        '<text x="16" y="48" fill="#555">Random weights of the published shapes; shorter is better</text>',
    ]
    for index, (title, (*seconds, ratio)) in enumerate(zip(ROWS.values(), found, strict=True)):
        top = TOP + index * GROUP
        parts.append(f'<text x="16" y="{top + BAR + 6}">{title}</text>')
        for place, ((name, colour), value) in enumerate(zip(BARS, seconds, strict=True)):
            y, width = top + place * (BAR + 2), round(float(value) * scale)
            label = f"{float(value):.1f} s, {name}" + f": {ratio} times as fast" * place
            parts.append(f'<rect x="{LEFT}" y="{y}" width="{width}" height="{BAR}" rx="3" fill="{colour}"/>')
            parts.append(f'<text x="{LEFT + width + 8}" y="{y + 16}">{label}</text>')
    return "\n".join([*parts, "</svg>\n"])


if __name__ == "__main__":
    (DOCS / "images" / "speed.svg").write_text(draw((DOCS / "performance.md").read_text()))
