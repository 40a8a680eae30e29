"""Floors on the share of BLAST+'s pairs that we find in the example proteins. SHARDBLAST names the program.

`recall_test.py --store` rewrites BLAST+'s answers, from the BLAST+ on the PATH.
"""

import gzip
import os
import sys
import unittest
from functools import cache
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

from hits import Agreement, parse_hits, read_fasta, read_text, write_fasta
from searchers import ROOT, Blast, Shardblast, execute, molecules_of
from sequences import back_translate

ANSWERS = ROOT / "tests/data/example_answers"
FLAGS = ["-outfmt", "6", "-evalue", "1", "-num_threads", "1"]
FLOOR = 0.995
WEAK_FLOOR = 0.98  # up to E = 1
FAST_FLOOR = 0.795


def search(searcher, program, *flags):
    """All against all; a translated search takes every third query. Self hits are left out."""
    proteins = [
        (f"p{n}", letters) for n, (_, letters) in enumerate(read_fasta(ROOT / "examples/proteins.fa.gz"))
    ]
    random = Random(1)
    records = {"prot": proteins, "nucl": [(name, back_translate(random, each)) for name, each in proteins]}
    queries, subjects = molecules_of(program)
    with TemporaryDirectory() as name:
        folder = Path(name)
        write_fasta(folder / "q.fa", records[queries][:: 1 if program == "blastp" else 3])
        write_fasta(folder / "s.fa", records[subjects])
        execute(searcher.makedb(["-in", "s.fa", "-out", "db"], subjects), folder)
        table = execute(searcher.search(program, ["-query", "q.fa", "-db", "db", *FLAGS, *flags]), folder)
    return "".join(line for line in table.splitlines(True) if len(set(line.split("\t")[:2])) == 2)


@cache
def found(program, *flags):
    return parse_hits(search(Shardblast(Path(os.environ["SHARDBLAST"])), program, *flags))


def answer(program):
    return parse_hits(read_text(ANSWERS / f"{program}.tsv.gz"))


def measure(program, hits, evalue=1e-3):
    return Agreement(evalue).add(answer(program), hits).measures()


class Recall(unittest.TestCase):
    def test_default_tasks_find_the_pairs_and_rows_of_blast(self):
        for program in ("blastp", "blastx", "tblastn"):
            with self.subTest(program):
                measures = measure(program, found(program))
                self.assertGreater(measures["pairs"], 300)
                self.assertGreaterEqual(measures["pair_recall"], FLOOR)
                self.assertGreaterEqual(measures["rows_same"], 0.97)
                self.assertGreaterEqual(measure(program, found(program), 1)["pair_recall"], WEAK_FLOOR)

    def test_fast_tasks_find_most_pairs(self):
        for program in ("blastp", "blastx", "tblastn"):
            with self.subTest(program):
                hits = found(program, "-task", f"{program}-fast")
                self.assertGreaterEqual(measure(program, hits)["pair_recall"], FAST_FLOOR)

    def test_a_stricter_filter_that_loses_under_a_twentieth_misses_a_floor(self):
        recall = measure("blastp", found("blastp", "-sensitivity", "fast"), 1)["pair_recall"]
        self.assertGreater(recall, 0.95)
        self.assertLess(recall, WEAK_FLOOR)

    def test_losing_every_twentieth_pair_misses_each_floor(self):
        pairs = [(query, subject) for query, subjects in found("blastp").items() for subject in subjects]
        lost = set(pairs[::20])
        hits = {
            query: {subject: rows for subject, rows in subjects.items() if (query, subject) not in lost}
            for query, subjects in found("blastp").items()
        }
        self.assertLess(measure("blastp", hits)["pair_recall"], FLOOR)
        self.assertLess(measure("blastp", hits, 1)["pair_recall"], WEAK_FLOOR)


if __name__ == "__main__":
    if sys.argv[1:] == ["--store"]:
        for name in ("blastp", "blastx", "tblastn"):
            (ANSWERS / f"{name}.tsv.gz").write_bytes(
                gzip.compress(search(Blast(None), name).encode(), mtime=0)
            )
    else:
        unittest.main()
