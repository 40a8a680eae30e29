import subprocess
from pathlib import Path

import pytest

import shardblast

ROOT = Path(__file__).parents[2]


@pytest.fixture(scope="session")
def queries():
    return ROOT / "examples/protein_queries.fa"


@pytest.fixture(scope="session")
def subjects():
    return ROOT / "examples/proteins.fa.gz"


@pytest.fixture(scope="session")
def data():
    return ROOT / "tests/data"


@pytest.fixture(scope="session")
def database(tmp_path_factory, subjects, data):
    """One name, with a database of each kind."""
    name = tmp_path_factory.mktemp("databases") / "both"
    shardblast.makedb(subjects, "prot", name)
    shardblast.makedb([data / "dna_subjects.fa", data / "genes.fa"], "nucl", name)
    return name


@pytest.fixture(scope="session")
def searcher(database):
    with shardblast.Searcher(database, "prot") as opened:
        yield opened


@pytest.fixture(scope="session")
def command():
    """Runs the program, and returns its output."""
    return lambda *words: subprocess.check_output([shardblast.PROGRAM, *map(str, words)], text=True)
