"""Runs the benchmarks on the examples, at a tiny scale. SHARDBLAST_BUILD names the build folder."""

import json
import os
import subprocess
import sys
import unittest
from pathlib import Path
from tempfile import TemporaryDirectory
from xml.etree import ElementTree

ROOT = Path(__file__).resolve().parents[2]
QUERIES = ("--protein-queries", ROOT / "examples/protein_queries.fa")
DATABASE = ("--protein-db", ROOT / "examples/proteins.fa.gz")


class Run(unittest.TestCase):
    def setUp(self):
        self.out = Path(self.enterContext(TemporaryDirectory()))

    def bench(self, *flags):
        command = [sys.executable, "-B", ROOT / "tests/bench/run", "--build", os.environ["SHARDBLAST_BUILD"]]
        command += ["--scale", "0.0005", "--runs", "1", "--peers", "--out", self.out, *flags]
        return subprocess.run(command, capture_output=True, text=True, check=False)

    def test_writes_the_same_workloads_to_each_file(self):
        searches = ["P1", "P20K", "blastx", "M300"]
        dna = (
            "--dna-queries",
            ROOT / "tests/data/dna_queries.fa",
            "--dna-db",
            ROOT / "tests/data/dna_subjects.fa",
        )
        done = self.bench(*QUERIES, *DATABASE, *dna, "--workloads", *searches, "makedb-protein", "kernels")
        self.assertEqual(done.returncode, 0, done.stderr)
        results = json.loads((self.out / "results.json").read_text())
        timings = {timing["workload"]: timing for timing in results["timings"]}
        self.assertEqual(list(timings), [*searches, "makedb-protein"])
        self.assertEqual({row["kernel"] for row in results["kernels"]}, {"filter", "score"})
        for name in searches:
            self.assertGreater(timings[name]["hits"], 0, name)
        labels = set(ElementTree.parse(self.out / "results.svg").getroot().itertext())
        for name, timing in timings.items():
            self.assertGreater(timing["median_seconds"], 0)
            self.assertIn(name, labels)
            self.assertIn(f"| {name} | shardblast |", (self.out / "results.md").read_text())

    def test_runs_a_real_workload_on_the_files_that_are_there(self):
        for name, source in (("v200.fa", "dna_queries.fa"), ("rrna.fa", "dna_subjects.fa")):
            (self.out / name).symlink_to(ROOT / "tests/data" / source)
        done = self.bench("--real", self.out, "--workloads", "V200")
        self.assertEqual(done.returncode, 0, done.stderr)
        self.assertGreater(json.loads((self.out / "results.json").read_text())["timings"][0]["hits"], 0)
        self.assertIn(
            "X50 needs x50.fa in --real", self.bench("--real", self.out, "--workloads", "X50").stderr
        )

    def test_runs_the_searches_in_rounds(self):
        for name, source in (("d300.fa", "queries.fa"), ("sprot.fa", "subjects.fa")):
            (self.out / name).symlink_to(ROOT / "tests/data" / source)
        done = self.bench("--real", self.out, "--workloads", "S300-psiblast", "S300-msa")
        self.assertEqual(done.returncode, 0, done.stderr)
        psiblast, msa = json.loads((self.out / "results.json").read_text())["timings"]
        self.assertGreater(min(psiblast["hits"], msa["hits"]), 0)

    def test_names_a_missing_file(self):
        done = self.bench(*QUERIES, "--workloads", "P1")
        self.assertNotEqual(done.returncode, 0)
        self.assertIn("P1 needs --protein-db", done.stderr)

    def test_a_failed_search_has_no_time(self):
        (self.out / "bad.fa").write_text(">a\n\0\0\0\n")
        done = self.bench("--protein-queries", self.out / "bad.fa", *DATABASE, "--workloads", "P1")
        self.assertNotEqual(done.returncode, 0)
        self.assertIn("| P1 | shardblast | failed |", done.stdout)


if __name__ == "__main__":
    unittest.main()
