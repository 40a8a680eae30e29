"""Timings, and the files that show them."""

import json
import math
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from statistics import median
from typing import Any
from xml.etree import ElementTree

OURS = "shardblast"


@dataclass
class Timing:
    """One tool on one workload. The lists have an item for each run."""

    workload: str
    tool: str
    commands: list[str] = field(default_factory=list)
    seconds: list[float] = field(default_factory=list)
    cpu_seconds: list[float] = field(default_factory=list)  # user and system
    reports: list[Any] = field(default_factory=list)  # what -report wrote
    hits: int | None = None
    stopped_after: float | None = None
    error: str | None = None
    refused: bool = False  # the error is that this GPU lacks a forced form

    @property
    def wall(self) -> float | None:
        return None if self.error or self.stopped_after else median(self.seconds)

    @property
    def cells_per_second(self) -> float | None:
        """Of the whole command. Without a filter, Smith-Waterman covers every cell."""
        if not self.reports or not self.wall:
            return None
        cells: int = sum(
            rank["cells"]["filter"] or rank["cells"]["score"] for rank in self.reports[0]["ranks"]
        )
        return cells / self.wall or None

    def stage_rate(self, stage: str) -> float | None:
        rates = [report["ranks"][0]["cells_per_second"].get(stage) or 0 for report in self.reports]
        return median(rates) if rates else None

    def label(self) -> str:
        if self.wall is not None:
            return figures(self.wall)
        if self.refused:
            return "not on this GPU"
        return f"over {self.stopped_after:g}" if self.stopped_after else "failed"


@dataclass
class Results:
    setup: dict[str, str]
    timings: list[Timing] = field(default_factory=list)
    kernels: list[dict[str, str]] = field(default_factory=list)


def figures(value: float) -> str:
    return f"{value:.0f}" if value >= 100 else f"{value:#.3g}".rstrip(".")


def table_row(timing: Timing, ours: Timing) -> list[str]:
    row = [timing.workload if timing is ours else "", timing.tool, timing.label()]
    if timing.wall is None:
        return row + [""] * 7
    rates = (timing.cells_per_second, timing.stage_rate("filter"), timing.stage_rate("score"))
    return [
        *row,
        f"{figures(min(timing.seconds))} to {figures(max(timing.seconds))}"
        if len(timing.seconds) > 1
        else "",
        figures(median(timing.cpu_seconds)),
        figures(timing.wall / ours.wall) if ours.wall and timing is not ours else "",
        "" if timing.hits is None else f"{timing.hits:,}",
        *(figures(rate / 1e12) if rate else "" for rate in rates),
    ]


def table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> list[str]:
    cells = ([cell.replace("|", r"\|") for cell in row] for row in (header, ["---"] * len(header), *rows))
    return ["", *("| " + " | ".join(row) + " |" for row in cells)]


def markdown(results: Results) -> str:
    lines = [f"- {name}: {value}" for name, value in results.setup.items()]
    if results.timings:
        ours = {timing.workload: timing for timing in results.timings if timing.tool == OURS}
        header = ["Workload", "Tool", "Seconds", "Range", "CPU seconds", "Time over ours", "HSPs"]
        rows = [table_row(timing, ours[timing.workload]) for timing in results.timings]
        lines += table([*header, "TCUPS", "Filter TCUPS", "Score TCUPS"], rows)
    if results.kernels:
        lines += table(list(results.kernels[0]), [list(row.values()) for row in results.kernels])
    return "\n".join(lines) + "\n"


def chart(timings: Sequence[Timing], title: str) -> bytes:
    """Dots, since a bar's length means nothing on a logarithmic axis. GPU hosts often lack matplotlib."""
    width, left, right, top, pitch = 800, 310, 730, 40, 18
    workloads = list(dict.fromkeys(timing.workload for timing in timings))
    bottom = top + pitch * (len(timings) + len(workloads) / 2)
    shown = [seconds for timing in timings if (seconds := timing.wall or timing.stopped_after)] or [1]
    lowest, highest = math.floor(math.log10(min(shown))), math.floor(math.log10(max(shown))) + 1
    svg = ElementTree.Element("svg", {"xmlns": "http://www.w3.org/2000/svg", "font-family": "sans-serif"})
    svg.attrib.update({"font-size": "12", "width": str(width), "height": f"{bottom + 48:g}"})

    def add(tag: str, text: str | None = None, **attributes: object) -> None:
        named = {name.replace("_", "-"): str(value) for name, value in attributes.items()}
        ElementTree.SubElement(svg, tag, named).text = text

    def x_of(seconds: float) -> int:
        return round(left + (right - left) * (math.log10(seconds) - lowest) / (highest - lowest))

    add("rect", width="100%", height="100%", fill="white")
    add("text", title, x=10, y=22)
    axis = "wall seconds of the whole command (less is better)"
    add("text", axis, x=(left + right) / 2, y=bottom + 36, text_anchor="middle")
    for tick in (10.0**power for power in range(lowest, highest + 1)):
        add("line", x1=x_of(tick), x2=x_of(tick), y1=top, y2=bottom, stroke="#ddd")
        add("text", f"{tick:g}", x=x_of(tick), y=bottom + 16, text_anchor="middle")
    for row, timing in enumerate(timings):
        y = top + pitch * (row + workloads.index(timing.workload) / 2 + 0.75)
        colour = "#0072B2" if timing.tool == OURS else "#555"
        if timing.tool == OURS:
            add("text", timing.workload, x=10, y=y + 4, font_weight="bold")
        add("text", timing.tool, x=left - 12, y=y + 4, text_anchor="end", fill=colour)
        x = left
        if seconds := timing.wall or timing.stopped_after:
            x = x_of(seconds)
            add("line", x1=left, x2=x, y1=y, y2=y, stroke="#ddd")
            add("circle", cx=x, cy=y, r=4, stroke=colour, fill=colour if timing.wall else "white")
        add("text", timing.label(), x=x + 9, y=y + 4, fill=colour)
    ElementTree.indent(svg)
    return bytes(ElementTree.tostring(svg))


def write(results: Results, folder: Path) -> None:
    timings = [
        {"median_seconds": timing.wall, "cells_per_second": timing.cells_per_second, **asdict(timing)}
        for timing in results.timings
    ]
    (folder / "results.json").write_text(json.dumps({**asdict(results), "timings": timings}, indent=2) + "\n")
    (folder / "results.md").write_text(markdown(results))
    if results.timings:
        title = "; ".join(results.setup[name] for name in ("GPU", "CPU") if name in results.setup)
        (folder / "results.svg").write_bytes(chart(results.timings, title))
    else:
        (folder / "results.svg").unlink(missing_ok=True)
