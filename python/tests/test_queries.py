"""The forms that queries take."""

import io

import pytest
from Bio import SeqIO
from Bio.Seq import Seq
from Bio.SeqRecord import SeqRecord

import shardblast


def test_every_form_gives_the_files_results(searcher, queries):
    expected = searcher.blastp(queries)
    with queries.open() as file:
        records = list(SeqIO.parse(file, "fasta"))
    assert searcher.blastp(queries.read_text()) == expected
    assert searcher.blastp(iter(records)) == expected
    assert searcher.blastp(records[0]) == expected[:1]
    assert searcher.blastp({record.description: str(record.seq) for record in records}) == expected

    unnamed = searcher.blastp([str(records[0].seq), records[1].seq])
    assert [(query.id, query.hits) for query in unnamed] == [
        ("Query_1", expected[0].hits),
        ("Query_2", expected[1].hits),
    ]
    assert [query.hits for query in searcher.blastp(records[0].seq)] == [expected[0].hits]


def test_a_records_title_starts_with_its_id(searcher):
    records = [SeqRecord(Seq("MKVLAAG"), id="a"), SeqRecord(Seq("MKVLAAG"), id="b", description="kinase β")]
    assert [query.title for query in searcher.blastp(records)] == ["a", "b kinase β"]


def test_a_string_is_never_a_files_name(searcher, queries, tmp_path, monkeypatch):
    with pytest.raises(shardblast.InputError, match=r"give a file as a pathlib\.Path"):
        searcher.blastp(str(queries))
    monkeypatch.chdir(tmp_path)
    (tmp_path / "MKVLW").write_text(queries.read_text())
    assert [query.length for query in searcher.blastp("MKVLW")] == [5]


def test_a_title_cannot_start_another_query(searcher):
    with pytest.raises(shardblast.InputError, match="one line"):
        searcher.blastp({"a\nMKV\n>b": "MKVLW"})


@pytest.mark.parametrize("wrong", [7, b"MKV", [7], io.StringIO(">a\nMKV\n")])
def test_other_things_are_refused(searcher, wrong):
    with pytest.raises(TypeError, match="Biopython record"):
        searcher.blastp(wrong)


def test_a_header_need_not_be_utf8(searcher, tmp_path):
    (tmp_path / "q.fa").write_bytes(b">q caf\xe9\nMKVLAAG\n")
    assert searcher.blastp(tmp_path / "q.fa")[0].title == "q caf\ufffd"


def test_warnings_point_at_the_caller(searcher):
    with pytest.warns(shardblast.ShardblastWarning, match="hollow") as caught:
        searcher.blastp(">hollow\n>full\nMKVLAAG\n")
    assert [warning.filename for warning in caught] == [__file__]
