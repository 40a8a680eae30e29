"""makedb, and the program's links."""

import subprocess

import pytest

import shardblast


def test_names_may_hold_anything(tmp_path):
    files = [tmp_path / 'a "b" $(c).fa', tmp_path / "d\\ e.fa"]
    for number, file in enumerate(files):
        file.write_text(f">s{number}\nMKVLAAGIVGLLLAQW\n")
    shardblast.makedb(files, "prot", tmp_path / "my db", title="two; words")
    shardblast.makedb(files[0], "prot", tmp_path / "other")
    assert shardblast.Searcher(tmp_path / "my db").database == ("two; words", "prot", 2, 32)
    assert shardblast.Searcher([tmp_path / "my db", tmp_path / "other"]).database.sequences == 3


def test_taxa_and_appending(queries, tmp_path):
    shardblast.makedb(queries, "prot", tmp_path / "db", taxid=9606)
    shardblast.makedb(queries, "prot", tmp_path / "db", taxid=10090, append=True)
    results = shardblast.Searcher(tmp_path / "db").blastp(
        queries, taxids=[10090, 7227], no_taxid_expansion=True, evalue=1e-20
    )
    assert [[hit.ordinal for hit in query.hits] for query in results] == [[5], [6], [7], [8], [9]]


def test_errors_and_warnings(queries, tmp_path):
    with pytest.raises(shardblast.InputError, match=r"^(?!shardblast).*absent\.fa"):
        shardblast.makedb(tmp_path / "absent.fa", "prot", tmp_path / "db")
    with pytest.raises(shardblast.InputError, match="dbtype cannot be 'dna'"):
        shardblast.makedb(queries, "dna", tmp_path / "db")
    (tmp_path / "in.fa").write_text(">hollow\n>full\nMKVLAAG\n")
    with pytest.warns(shardblast.ShardblastWarning, match="hollow"):
        shardblast.makedb(tmp_path / "in.fa", "prot", tmp_path / "db")


def test_a_launchers_task_builds_its_own(queries, tmp_path, monkeypatch):
    monkeypatch.setenv("OMPI_COMM_WORLD_SIZE", "4")
    shardblast.makedb(queries, "prot", tmp_path / "db")
    assert shardblast.Searcher(tmp_path / "db").database.sequences == 5


def test_links_stand_in_for_blast(tmp_path):
    (tmp_path / "mine").symlink_to(shardblast.LINKS / "blastn")
    for path, name in ((shardblast.LINKS / "makeblastdb", "makeblastdb"), (tmp_path / "mine", "blastn")):
        version = subprocess.check_output([path, "-version"], text=True)
        assert version.startswith(f"{name}: ")
        assert f"shardblast {shardblast.__version__}" in version
