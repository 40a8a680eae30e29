"""Needs slurm/ in PYTHONPATH, and the program's path in SHARDBLAST."""

import csv
import json
import os
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

import scaling_study

EXAMPLES = Path(__file__).resolve().parents[2] / "examples"


def report(filters, seconds, query_letters=1000, database_letters=10**6):
    """Of a run with a rank for each time in filters. Ranks wait for the slowest in the first merge."""
    stages = dict.fromkeys(("read_queries", "load", "score", "align", "write"), 0)
    return {
        "program": "blastp",
        "version": "1",
        "options": {"evalue": "10", "out": f"{seconds}.out"},
        "database": {"checksum": f"{database_letters:x}", "letters": database_letters},
        "queries": {"sequences": 10, "letters": query_letters},
        "merge": "mpi" if len(filters) > 1 else "none",
        "stopped": False,
        "seconds": seconds,
        "ranks": [
            {
                "host": f"n{rank // 2}",
                "device": f"GPU {rank % 2} (A100)",
                "threads": 8,
                "resident": True,
                "seconds": stages
                | {"start": 1, "filter": own, "first_merge": max(filters) - own, "second_merge": 0.5},
            }
            for rank, own in enumerate(filters)
        ],
    }


class ScalingStudy(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def write(self, *reports):
        paths = [self.folder / f"{number}.json" for number in range(len(reports))]
        for path, content in zip(paths, reports, strict=True):
            path.write_text(json.dumps(content))
        return paths

    def points(self, kind, *reports):
        runs = scaling_study.read_runs(self.write(*reports))
        scaling_study.check_comparable(runs, weak=kind == "weak")
        return scaling_study.summarise(runs)

    def command(self, *arguments):
        command = [sys.executable, scaling_study.__file__, *arguments, "--out", self.folder / "study"]
        return subprocess.run(command, capture_output=True, text=True, check=False)

    def test_strong_table_has_medians(self):
        paths = self.write(
            report([30, 20, 20, 10], 40), report([90], 100), report([500], 700), report([80], 90)
        )
        done = self.command("strong", self.folder, paths[0])  # a file named twice counts once
        self.assertEqual(done.returncode, 0, done.stderr)
        one, four = csv.DictReader((self.folder / "study/strong.csv").read_text().splitlines())
        expected = {
            "ranks": ("1", "4"),
            "nodes": ("1", "2"),
            "runs": ("3", "1"),
            "seconds": ("100.000", "40.000"),
            "fastest": ("90.000", "40.000"),
            "slowest": ("700.000", "40.000"),
            "speed-up": ("1.00", "2.50"),
            "efficiency %": ("100.0", "62.5"),
            "imbalance %": ("0.0", "50.0"),
            "filter": ("90.000", "20.000"),
            "merge": ("0.500", "10.500"),
        }
        self.assertEqual({name: (one[name], four[name]) for name in expected}, expected)
        self.assertIn(" 62.5 |", done.stdout)
        self.assertEqual((self.folder / "study/strong.png").read_bytes()[1:4], b"PNG")

    def test_the_fewest_ranks_are_the_base(self):
        _, last = self.points("strong", report([1] * 2, 60), report([1] * 8, 20))
        self.assertAlmostEqual(last.speed_up, 3)
        self.assertAlmostEqual(last.efficiency, 0.75)

    def test_weak_efficiency_allows_for_uneven_work(self):
        for more in ({"query_letters": 4200}, {"database_letters": 4_200_000}):
            _, last = self.points("weak", report([1], 10), report([1] * 4, 12, **more))
            self.assertAlmostEqual(last.speed_up, 3.5)
            self.assertAlmostEqual(last.efficiency, 0.875)

    def test_refuses_what_is_not_comparable(self):
        good = report([1] * 4, 5)
        changes = {
            "stopped before": {"stopped": True},
            "may have been resumed": {"options": {"evalue": "10", "checkpoint": "c"}},
            "program is blastp": {"program": "blastn"},
            "version is 1": {"version": "2"},
            "-evalue is 10": {"options": {"evalue": "1"}},
            "-seg is not set": {"options": {"evalue": "10", "seg": "yes"}},
            "database checksum": {"database": good["database"] | {"checksum": "other"}},
            "query letters": {"queries": good["queries"] | {"letters": 999}},
            "merge is mpi": {"merge": "nccl"},
            "device is GPU": {"ranks": [rank | {"device": "GPU 0 (T4)"} for rank in good["ranks"]]},
            "threads per rank": {"ranks": [rank | {"threads": 1} for rank in good["ranks"]]},
            "node count": {"ranks": [rank | {"host": f"n{n}"} for n, rank in enumerate(good["ranks"][:2])]},
            "nothing was searched": {"seconds": 0},
            "not a -report": {"ranks": []},
        }
        for message, change in changes.items():
            with self.subTest(message), self.assertRaisesRegex(scaling_study.StudyError, message):
                self.points("strong", report([1] * 2, 10), good | change, report([1] * 8, 3))

    def test_refuses_a_strong_sweep_as_weak(self):
        with self.assertRaisesRegex(scaling_study.StudyError, r"0\.50 times"):
            self.points("weak", report([1], 10), report([1, 1], 5))

    def test_a_refusal_is_one_line_and_writes_nothing(self):
        done = self.command("strong", *self.write(report([1], 10), report([1], 11)))
        self.assertEqual(done.returncode, 1)
        self.assertEqual(done.stderr, "scaling_study.py: a study needs reports of at least two rank counts\n")
        self.assertFalse((self.folder / "study").exists())

    def test_reads_every_stage_of_the_programs_report(self):
        path = self.folder / "real.json"
        inputs = ["-query", EXAMPLES / "protein_queries.fa", "-subject", EXAMPLES / "proteins.fa.gz"]
        options = ["-device", "cpu", "-outfmt", "6", "-out", os.devnull, "-report", path]
        subprocess.run([os.environ["SHARDBLAST"], "blastp", *inputs, *options], check=True)
        (run,) = scaling_study.read_runs([path])
        (rank,) = json.loads(path.read_text())["ranks"]
        self.assertAlmostEqual(sum(run.stages.values()), sum(rank["seconds"].values()))


if __name__ == "__main__":
    unittest.main()
