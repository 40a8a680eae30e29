"""The measures on tables small enough to check by eye, and the command. SHARDBLAST names the program."""

import gzip
import os
import subprocess
import sys
import unittest
from pathlib import Path
from tempfile import TemporaryDirectory

from hits import Agreement, parse_hits
from searchers import ROOT, execute


def table(*rows):
    return parse_hits("\n".join(row.replace(" ", "\t") for row in rows))


class Measures(unittest.TestCase):
    def test_each_kind_of_difference_counts_where_it_should(self):
        reference = table(
            "q same 90 100 10 0 1 100 1 100 1e-50 200",
            "q columns 90 100 10 0 1 100 1 100 1e-40 150",
            "q shorter 90 100 10 0 1 100 1 100 1e-30 100",
            "q strand 90 100 10 0 1 100 1 100 1e-20 80",
            "q lost 90 100 10 0 1 100 1 100 1e-10 50",
            "q weak 90 100 10 0 1 100 1 100 0.5 20",
        )
        found = table(
            "q columns 89 101 10 1 1 100 1 100 2e-40 150",
            "q same 90 100 10 0 1 100 1 100 1e-50 200",
            "q same 90 30 3 0 1 30 201 230 1e-5 40",
            "q shorter 90 50 5 0 51 100 51 100 1e-15 60",
            "q strand 90 100 10 0 1 100 100 1 1e-20 80",
            "q extra 90 100 10 0 1 100 1 100 1e-10 50",
        )
        expected = {"pairs": 5, "pair_recall": 0.8, "hsp_recall": 0.6, "rows_same": 0.2}
        expected |= {"best_not_worse": 0.75, "best_same": 0.5, "evalue_close": 0.5, "columns_same": 0.5}
        expected |= {"order_same": 0.5, "extra_pairs": 0.2, "extra_rows": 0.2}
        self.assertEqual(Agreement().add(reference, found).measures(), expected)


class Command(unittest.TestCase):
    def test_reuses_a_stored_answer(self):
        folder = Path(self.enterContext(TemporaryDirectory()))
        queries, subjects = ROOT / "examples/protein_queries.fa", ROOT / "examples/proteins.fa.gz"
        search = ["blastp", "-query", queries, "-subject", subjects, "-outfmt", "6"]
        rows = execute([os.environ["SHARDBLAST"], *search, "-max_hsps", "1"]).splitlines(True)
        rows = [row for row in rows if float(row.split("\t")[10]) <= 1e-3]
        unknown = [row.replace("\t", "\tunknown", 1) for row in rows]
        (folder / "blastp.tsv.gz").write_bytes(gzip.compress("".join(rows + unknown).encode()))
        command = [
            sys.executable,
            "-B",
            ROOT / "tests/agreement/tables",
            "--answers",
            folder,
            "--blast",
            folder,
        ]
        command += ["--protein-queries", queries, "--protein-db", subjects, "--searches"]
        self.assertIn(
            f"| blastp | {2 * len(rows)} | 0.5000 | 0.5000 | 0.5000 |", execute([*command, "blastp"])
        )
        done = subprocess.run([*command, "blastp-plain"], capture_output=True, text=True, check=False)
        self.assertNotEqual(done.returncode, 0)
        self.assertIn("there is no BLAST+", done.stderr)


if __name__ == "__main__":
    unittest.main()
