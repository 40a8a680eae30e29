"""Errors are exceptions, and leave the Searcher usable."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import shardblast
from shardblast import DatabaseError, InputError, OutputError


@pytest.mark.parametrize(
    ("keywords", "error", "message"),
    [
        ({"evalu": 1}, TypeError, r"blastp\(\) has no keyword 'evalu'; did you mean 'evalue'"),
        ({"reward": 1}, TypeError, "has no keyword 'reward'"),
        ({"num_threads": 1}, TypeError, r"give it to Searcher\(\)"),
        ({"outfmt": 6}, TypeError, r"Searcher\.report"),
        ({"seqidlist": ["a"]}, TypeError, "seqidlist takes a path"),
        ({"evalue": "few"}, InputError, "evalue cannot be 'few'"),
        ({"matrix": "NONE"}, shardblast.Error, "NONE"),
        ({"remote": True}, InputError, "remote is not supported"),
        ({"taxids": [9606, 10090]}, DatabaseError, "needs a database with taxon ids"),
    ],
)
def test_bad_keywords(searcher, queries, keywords, error, message):
    with pytest.raises(error, match=message):
        searcher.blastp(queries, **keywords)
    assert len(searcher.blastp("MKVLAAG")) == 1


def test_bad_databases(database, searcher, tmp_path):
    with pytest.raises(DatabaseError, match="absent"):
        shardblast.Searcher(tmp_path / "absent")
    with pytest.raises(InputError, match="dbtype cannot be 'dna'"):
        shardblast.Searcher(database, "dna")
    with pytest.raises(DatabaseError):
        searcher.blastn("ACGTACGTACGT")


def test_missing_queries(searcher, tmp_path, monkeypatch):
    with pytest.raises(InputError, match="psiblast needs queries"):
        searcher.psiblast()
    monkeypatch.chdir(tmp_path)
    for name in ("absent.fa", "-"):
        with pytest.raises(InputError, match=f"{name}: No such file"):
            searcher.blastp(Path(name))


def test_an_output_that_cannot_be_written(searcher, queries):
    with pytest.raises(OutputError, match="No space left"):
        searcher.psiblast(queries, num_iterations=2, out_pssm="/dev/full")


def test_no_input_is_overwritten(database, searcher, queries, tmp_path):
    copy = Path(shutil.copy(queries, tmp_path))
    for file in (copy, database.with_suffix(".index.h5")):
        before = file.read_bytes()
        with pytest.raises(InputError, match="cannot also be its output"):
            searcher.psiblast(copy, num_iterations=2, out_pssm=file)
        assert file.read_bytes() == before


def test_a_closed_searcher(database):
    with shardblast.Searcher(database, "prot") as searcher:
        pass
    with pytest.raises(InputError, match="closed"):
        searcher.blastp("MKVLAAG")


def test_a_database_stays_found_and_guarded_in_another_folder(subjects, queries, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shardblast.makedb(subjects, "prot", "-my db")
    with shardblast.Searcher("-my db") as searcher:
        (tmp_path / "other").mkdir()
        monkeypatch.chdir("other")
        with pytest.raises(InputError, match="cannot also be its output"):
            searcher.psiblast(queries, num_iterations=2, out_pssm="../-my db.index.h5")
        searcher.psiblast(queries, num_iterations=2, out_pssm="saved")
    assert Path("saved").stat().st_size > 0


def test_queries_never_run_together(searcher):
    results = searcher.blastp({"a": "MKVLAAG", "?100": "MKVL"}, comp_based_stats=False, dbsize=1e9)
    assert [(query.id, query.length) for query in results] == [("a", 7), ("?100", 4)]
    with pytest.raises(InputError, match="FASTQ text cannot go with"):
        searcher.blastp(["MKVLAAG", "@read\nMKVL\n+\nIIII"])


def test_a_search_as_the_interpreter_ends(database):
    script = (
        "import atexit, shardblast, sys; searcher = shardblast.Searcher(sys.argv[1], 'prot');"
        "atexit.register(lambda: print(len(searcher.blastp('MKVLAAG'))))"
    )
    assert subprocess.check_output([sys.executable, "-c", script, database], text=True) == "1\n"
