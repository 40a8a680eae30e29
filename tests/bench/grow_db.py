"""Grows a real FASTA file into a benchmark database of a given size.

The output holds the original records, then derived copies of them. In each copy one record in ten is a
mutated homolog, with substitutions and indels. The rest are decoys: reversed and shuffled in windows of 20,
so lengths and local composition stay real. The same arguments and version of NumPy give the same file.
"""

import gzip
import os
from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from typing import BinaryIO

import numpy as np

WINDOW = 20
HOMOLOG_SHARE = 0.1

Record = tuple[bytes, bytes]  # name and letters


def read_fasta(path: Path) -> list[Record]:
    text = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
    parts = (record.partition(b"\n") for record in (b"\n" + text).split(b"\n>")[1:])
    records = [(b"".join(title.split()[:1]), b"".join(body.split()).upper()) for title, _, body in parts]
    if not any(body for _, body in records):
        raise ValueError(f"{path} has no FASTA record with letters")
    return records


def write_fasta(records: Sequence[Record], out: BinaryIO) -> None:
    out.writelines(b">%s\n%s\n" % record for record in records)


def derive(records: Sequence[Record], copy: int) -> bytes:
    random = np.random.default_rng(copy)
    letters = np.frombuffer(b"".join(body for _, body in records), np.uint8)
    is_dna = np.isin(letters[:100_000], list(b"ACGTN")).mean() > 0.9
    lowest_identity, indel_rate = (0.75, 0.002) if is_dna else (0.35, 0.01)
    padded = np.resize(letters[::-1], -(-len(letters) // WINDOW) * WINDOW)
    decoys = random.permuted(padded.reshape(-1, WINDOW), axis=1).ravel()
    out, end = [], len(letters)
    for name, body in records:
        size = len(body)
        end -= size
        if random.random() < HOMOLOG_SHARE:
            kept = random.random(size) < random.uniform(lowest_identity, 0.98)
            mutated = np.where(kept, np.frombuffer(body, np.uint8), random.choice(letters, size))
            repeats = random.choice(3, size, p=[indel_rate, 1 - 2 * indel_rate, indel_rate])
            out.append(b">h%d_%s\n%s\n" % (copy, name, np.repeat(mutated, repeats).tobytes()))
        else:
            out.append(b">d%d_%s\n%s\n" % (copy, name, decoys[end : end + size].tobytes()))
    return b"".join(out)


def grow(records: Sequence[Record], letters: float, out: BinaryIO) -> None:
    """Writes the whole number of copies that comes nearest to so many letters, and one at least."""
    copies = round(letters / sum(len(body) for _, body in records))
    write_fasta(records, out)
    # Not multiprocessing.Pool: it ends workers with SIGTERM, and can hang if they inherit a handler.
    with ProcessPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        out.writelines(pool.map(partial(derive, records), range(1, copies)))
