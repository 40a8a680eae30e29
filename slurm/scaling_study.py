#!/usr/bin/env python3
"""Turns the -report files of a scaling sweep into a table and plots. See docs/slurm.md."""

import argparse
import csv
import json
import re
import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean, median

from matplotlib.axes import Axes
from matplotlib.figure import Figure

STAGES = {
    "start": ("start", "read_queries"),
    "load": ("load",),
    "filter": ("filter",),
    "score": ("score",),
    "align": ("align",),
    "merge": ("first_merge", "second_merge"),
    "write": ("write",),
}
# The merges include waiting for the slowest rank, which would hide an imbalance.
OWN_WORK = ("load", "filter", "score", "align")
# Okabe and Ito's colours, which stay apart for colour-blind readers.
STAGE_COLOURS = ("#999999", "#F0E442", "#0072B2", "#56B4E9", "#009E73", "#D55E00", "#CC79A7")
# Names of files and the like, which change from run to run. Inputs are compared by what they hold.
IGNORED_OPTIONS = {"config", "db", "out", "progress", "query", "query_part", "report", "stage_dir", "subject"}
# Whole sequences cannot be shared out exactly.
WEAK_TOLERANCE = 0.1

Facts = Mapping[str, object]


class StudyError(Exception):
    """Reports from which no honest study can be made."""


@dataclass(frozen=True)
class Run:
    path: Path
    ranks: int
    nodes: int
    seconds: float
    work: int  # query letters times database letters
    stages: dict[str, float]  # mean over the ranks
    imbalance: float
    streamed: bool
    setup: Facts
    merge: Facts
    database: Facts
    queries: Facts


@dataclass(frozen=True)
class Point:
    """The runs of one rank count. Times and imbalance are their medians."""

    runs: Sequence[Run]
    ranks: int
    seconds: float
    speed_up: float
    efficiency: float
    imbalance: float
    stages: dict[str, float]


def parse_run(path: Path) -> Run:
    report = json.loads(path.read_bytes())
    options, ranks, database, queries = (report[key] for key in ("options", "ranks", "database", "queries"))
    if report["stopped"]:
        raise StudyError(f"{path}: the search was stopped before its end")
    if "checkpoint" in options:
        raise StudyError(f"{path}: a search with -checkpoint may have been resumed; time one without it")
    work = queries["letters"] * database["letters"]
    if work <= 0 or not report["seconds"] > 0:
        raise StudyError(f"{path}: nothing was searched")
    busy = [sum(rank["seconds"][stage] for stage in OWN_WORK) for rank in ranks]
    # Without a GPU's number on its host.
    models = {re.sub(r"^GPU \d+ ", "GPU ", rank["device"]) for rank in ranks}
    return Run(
        path=path,
        ranks=len(ranks),
        nodes=len({rank["host"] for rank in ranks}),
        seconds=report["seconds"],
        work=work,
        stages={
            name: fmean(sum(rank["seconds"][part] for part in parts) for rank in ranks)
            for name, parts in STAGES.items()
        },
        imbalance=max(busy) / fmean(busy) - 1,
        streamed=not all(rank["resident"] for rank in ranks),
        setup={
            "program": report["program"],
            "version": report["version"],
            "device": ", ".join(sorted(models)),
            "threads per rank": ", ".join(map(str, sorted({rank["threads"] for rank in ranks}))),
            "use of -stage_dir": "stage_dir" in options,
            **{f"-{name}": value for name, value in options.items() if name not in IGNORED_OPTIONS},
        },
        merge={"merge": report["merge"]},
        database={"database checksum": database["checksum"]},
        queries={"query count": queries["sequences"], "query letters": queries["letters"]},
    )


def read_runs(paths: Sequence[Path]) -> list[Run]:
    files = [file for path in paths for file in (sorted(path.glob("*.json")) if path.is_dir() else [path])]
    runs = []
    for file in {file.resolve(): file for file in files}.values():
        try:
            runs.append(parse_run(file))
        except (ArithmeticError, AttributeError, KeyError, TypeError, ValueError) as error:
            raise StudyError(f"{file} is not a -report file ({type(error).__name__}: {error})") from error
    return sorted(runs, key=lambda run: run.ranks)


def require_same(facts: Mapping[Path, Facts]) -> None:
    if not facts:
        return
    (first, expected), *others = facts.items()
    for path, found in others:
        for name in {**expected, **found}:
            if expected.get(name) != found.get(name):
                raise StudyError(
                    f"the reports are not comparable: {name} is {expected.get(name, 'not set')} in {first}, "
                    f"but {found.get(name, 'not set')} in {path}"
                )


def check_comparable(runs: Sequence[Run], weak: bool) -> None:
    counts = {run.ranks for run in runs}
    if len(counts) < 2:
        raise StudyError("a study needs reports of at least two rank counts")
    require_same({run.path: run.setup for run in runs})
    # One rank merges nothing; among the others, NCCL may have fallen back to MPI.
    require_same({run.path: run.merge for run in runs if run.merge["merge"] != "none"})
    for count in counts:
        repeats = [run for run in runs if run.ranks == count]
        require_same({run.path: {**run.database, **run.queries, "node count": run.nodes} for run in repeats})
    if not weak:
        require_same({run.path: {**run.database, **run.queries} for run in runs})
        return
    base = runs[0]
    for run in runs:
        ratio = (run.work / run.ranks) / (base.work / base.ranks)
        if abs(ratio - 1) > WEAK_TOLERANCE:
            raise StudyError(
                f"not a weak sweep: a rank's work in {run.path} is {ratio:.2f} times that in {base.path}"
            )


def summarise(runs: Sequence[Run]) -> list[Point]:
    """Speed-up is work per second over that of the fewest ranks, which serves both kinds of sweep."""
    groups = [[run for run in runs if run.ranks == count] for count in sorted({run.ranks for run in runs})]
    base = groups[0][0]
    base_rate = base.work / median(run.seconds for run in groups[0])
    points = []
    for group in groups:
        seconds = median(run.seconds for run in group)
        speed_up = group[0].work / seconds / base_rate
        points.append(
            Point(
                runs=group,
                ranks=group[0].ranks,
                seconds=seconds,
                speed_up=speed_up,
                efficiency=speed_up * base.ranks / group[0].ranks,
                imbalance=median(run.imbalance for run in group),
                stages={name: median(run.stages[name] for run in group) for name in STAGES},
            )
        )
    return points


def table_row(point: Point) -> dict[str, str]:
    return {
        "ranks": str(point.ranks),
        "nodes": str(point.runs[0].nodes),
        "runs": str(len(point.runs)),
        "seconds": f"{point.seconds:.3f}",
        "fastest": f"{min(run.seconds for run in point.runs):.3f}",
        "slowest": f"{max(run.seconds for run in point.runs):.3f}",
        "speed-up": f"{point.speed_up:.2f}",
        "efficiency %": f"{100 * point.efficiency:.1f}",
        "imbalance %": f"{100 * point.imbalance:.1f}",
        **{name: f"{seconds:.3f}" for name, seconds in point.stages.items()},
        "streamed": "yes" if any(run.streamed for run in point.runs) else "no",
    }


def markdown(rows: Sequence[Mapping[str, str]]) -> str:
    widths = {name: max(len(name), *(len(row[name]) for row in rows)) for name in rows[0]}
    head = [{name: name for name in widths}, {name: "-" * (widths[name] - 1) + ":" for name in widths}]
    return "".join(
        "| " + " | ".join(row[name].rjust(widths[name]) for name in widths) + " |\n" for row in [*head, *rows]
    )


def plot_rate(axes: Axes, points: Sequence[Point], values: Sequence[float], ideal: Sequence[float]) -> None:
    """The values are inversely proportional to time, so the slowest run gives the lower whisker."""
    ranks = [point.ranks for point in points]
    pairs = list(zip(points, values, strict=True))
    below = [value * (1 - point.seconds / max(run.seconds for run in point.runs)) for point, value in pairs]
    above = [value * (point.seconds / min(run.seconds for run in point.runs) - 1) for point, value in pairs]
    axes.plot(ranks, ideal, "--", color="grey", label="ideal")
    axes.errorbar(ranks, values, yerr=[below, above], marker="o", capsize=3, label="median and range")
    axes.set_xscale("log", base=2)
    axes.set_xticks(ranks, [str(count) for count in ranks])
    axes.legend(frameon=False)


def plot_stages(axes: Axes, points: Sequence[Point], weak: bool) -> None:
    # Times the ranks, a strong sweep's last bars stay readable, and a stage that does not scale grows.
    scaled = [(point, 1 if weak else point.ranks) for point in points]
    labels = [str(point.ranks) for point in points]
    tops = [0.0] * len(points)
    layers = []
    for name, colour in zip(STAGES, STAGE_COLOURS, strict=True):
        heights = [point.stages[name] * scale for point, scale in scaled]
        layers.append(axes.bar(labels, heights, bottom=tops, color=colour, label=name))
        tops = [top + height for top, height in zip(tops, heights, strict=True)]
    totals = [point.seconds * scale for point, scale in scaled]
    marks = axes.plot(labels, totals, "D", color="black", label="whole run")
    axes.set_ylim(0, 1.08 * max(tops + totals))
    axes.set_ylabel("seconds, mean of the ranks" if weak else "seconds, summed over the ranks")
    axes.set_title("Time per stage (ideal: bars of equal height)")
    axes.legend(
        handles=[*marks, *reversed(layers)], frameon=False, loc="center left", bbox_to_anchor=(1, 0.5)
    )


def plot(points: Sequence[Point], weak: bool) -> Figure:
    figure = Figure(figsize=(12.5, 8), layout="constrained")
    speed_up, stages, efficiency, imbalance = (figure.add_subplot(2, 2, number) for number in (1, 2, 3, 4))
    base = points[0]
    setup = base.runs[0].setup
    figure.suptitle(
        f"{'Weak' if weak else 'Strong'} scaling of shardblast {setup['program']}\n"
        f"{setup['device']}; threads per rank: {setup['threads per rank']}"
    )

    ideal = [point.ranks / base.ranks for point in points]
    plot_rate(speed_up, points, [point.speed_up for point in points], ideal)
    speed_up.set_yscale("log", base=2)
    speed_up.set_yticks(ideal, [f"{value:.4g}" for value in ideal])
    speed_up.set_title("Scaled speed-up" if weak else "Speed-up")
    speed_up.set_ylabel(f"work per second, relative to {base.ranks} rank{'s' * (base.ranks > 1)}")

    plot_rate(efficiency, points, [100 * point.efficiency for point in points], [100] * len(points))
    efficiency.set_ylim(0, max(110, efficiency.get_ylim()[1]))
    efficiency.set(title="Efficiency", ylabel="% of ideal")

    plot_stages(stages, points, weak)

    excess = [100 * point.imbalance for point in points]
    imbalance.bar_label(imbalance.bar([str(point.ranks) for point in points], excess), fmt="%.1f")
    imbalance.set_ylim(0, max(10, 1.15 * max(excess)))
    imbalance.set(title="Imbalance", ylabel="busiest rank, % above the mean")

    for axes in figure.axes:
        axes.set_xlabel("ranks")
        axes.minorticks_off()
        axes.set_axisbelow(True)
        axes.grid(axis="y", alpha=0.3)
    return figure


def study(kind: str, reports: Sequence[Path], folder: Path) -> str:
    """Writes the study's files, and returns its table."""
    weak = kind == "weak"
    runs = read_runs(reports)
    check_comparable(runs, weak)
    points = summarise(runs)
    rows = [table_row(point) for point in points]
    folder.mkdir(parents=True, exist_ok=True)
    with (folder / f"{kind}.csv").open("w", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]), lineterminator="\n")
        writer.writeheader()
        writer.writerows(rows)
    figure = plot(points, weak)
    for suffix in ("png", "pdf"):
        figure.savefig(folder / f"{kind}.{suffix}", dpi=120)
    return markdown(rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kind", choices=("strong", "weak"), help="the same work, or the same work per rank")
    parser.add_argument("reports", nargs="+", type=Path, help="-report files, or folders of *.json")
    parser.add_argument(
        "--out", type=Path, default=Path(), metavar="DIR", help="for KIND.csv, .png and .pdf (default: here)"
    )
    arguments = parser.parse_args()
    try:
        print(study(arguments.kind, arguments.reports, arguments.out), end="")
    except (StudyError, OSError) as error:
        sys.exit(f"{parser.prog}: {error}")


if __name__ == "__main__":
    main()
