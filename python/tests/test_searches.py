"""The package gives the command's answers."""

import io
import pickle

import pandas
import pytest

import shardblast

COLUMNS = "score nident positive gaps qframe sframe qlen slen stitle qseq sseq"


def assert_same_rows(table, text):
    names = list(table.columns[: 12 + len(COLUMNS.split())])
    rows = "".join(line for line in text.splitlines(keepends=True) if "\t" in line)
    expected = pandas.read_csv(io.StringIO(rows), sep="\t", names=names)
    assert len(expected) > 0
    exact = [name for name in names if name not in ("pident", "evalue", "bitscore")]
    assert table[exact].to_numpy().tolist() == expected[exact].to_numpy().tolist()
    # The command rounds these.
    assert list(table.pident) == pytest.approx(list(expected.pident), abs=1e-3)
    assert list(table.evalue) == pytest.approx(list(expected.evalue), rel=0.35, abs=1e-179)
    assert list(table.bitscore) == pytest.approx(list(expected.bitscore), rel=0.01)


@pytest.mark.parametrize(
    ("program", "dbtype", "file", "keywords", "flags"),
    [
        ("blastp", "prot", None, {"evalue": 1e-3}, ["-evalue", "1e-3"]),
        (
            "blastp",
            "prot",
            None,
            {"seg": True, "matrix": "PAM70", "max_target_seqs": 3, "dbsize": None},
            ["-seg", "yes", "-matrix", "PAM70", "-max_target_seqs", 3],
        ),
        ("blastn", "nucl", "dna_queries.fa", {}, []),
        (
            "blastn",
            "nucl",
            "dna_queries.fa",
            {"task": "blastn", "penalty": -2, "reward": 1, "ungapped": True, "dust": (30, 40, 1)},
            ["-task", "blastn", "-penalty", -2, "-reward", 1, "-ungapped", "-dust", "30 40 1"],
        ),
        ("blastx", "prot", "genes.fa", {}, []),
        ("tblastn", "nucl", "gene_products.fa", {"sum_stats": False}, ["-sum_stats", "false"]),
        ("tblastx", "nucl", "genes.fa", {"evalue": 1e-5}, ["-evalue", "1e-5"]),
        ("psiblast", "prot", None, {"num_iterations": 2}, ["-num_iterations", 2]),
    ],
)
def test_rows_are_the_commands(command, database, data, queries, program, dbtype, file, keywords, flags):
    path = data / file if file else queries
    results = getattr(shardblast.Searcher(database, dbtype), program)(path, aligned_rows=True, **keywords)
    text = command(program, "-query", path, "-db", database, "-outfmt", f"6 std {COLUMNS}", *flags)
    assert_same_rows(results.to_pandas(), text)


@pytest.mark.parametrize("outfmt", [0, 5, "6 qseqid sseqid btop"])
def test_reports_are_the_commands(command, database, searcher, queries, outfmt):
    flags = ["-outfmt", outfmt, "-num_alignments", 4, "-query_loc", "5-150"]
    expected = command("blastp", "-query", queries, "-db", database, *flags)
    assert searcher.report("blastp", queries, outfmt=outfmt, num_alignments=4, query_loc=(5, 150)) == expected


def test_alignments_are_the_commands(command, database, searcher, queries, tmp_path):
    results = searcher.msa(queries, tmp_path / "ours", num_iterations=2, msa_format="stockholm")
    flags = ["-num_iterations", 2, "-msa_format", "stockholm"]
    command("msa", "-query", queries, "-db", database, "-out", tmp_path / "its", *flags)
    ours, its = (
        {file.name: file.read_text() for file in (tmp_path / name).iterdir()} for name in ("ours", "its")
    )
    assert ours == its
    assert len(ours) == len(results) == 5


def test_a_saved_profile_is_a_query(command, database, searcher, queries, tmp_path):
    pssm = tmp_path / "last.pssm"
    rounds = searcher.psiblast(queries, num_iterations=2, out_pssm=pssm)
    assert [query.round for query in rounds] == [1, 2] * 5
    text = command("psiblast", "-in_pssm", pssm, "-db", database, "-outfmt", f"6 std {COLUMNS}")
    assert_same_rows(searcher.psiblast(in_pssm=pssm, aligned_rows=True).to_pandas(), text)


def test_results_come_by_query(searcher, queries):
    results = searcher.blastp(queries, evalue=1e-3)
    assert [query.ordinal for query in results] == list(range(5))
    assert (results[1].id, results[1].length) == ("sp|A1YGK7|HXA7_PANPA", 230)
    assert sum(len(query.to_pandas()) for query in results) == len(results.to_pandas())
    assert pickle.loads(pickle.dumps(results)) == results


def test_a_table_without_hits_has_its_columns(searcher, queries):
    nothing = searcher.blastp("WWWWCCCCWWWW", evalue=1e-30)
    assert [query.hits for query in nothing] == [[]]
    assert nothing.to_pandas().dtypes.equals(searcher.blastp(queries).to_pandas().dtypes)


def test_help_lists_the_keywords():
    assert "word_size=N" in shardblast.Searcher.blastn.__doc__
    assert "gpu_memory=SIZE" in shardblast.Searcher.__init__.__doc__
