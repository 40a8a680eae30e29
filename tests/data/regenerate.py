#!/usr/bin/env python3
"""Rewrites the stored answers of BLAST+ in this folder. Needs its programs, with the two maskers."""

import csv
import itertools
import json
import re
import shlex
import shutil
import subprocess
import tempfile
from pathlib import Path

HERE = Path(__file__).resolve().parent
GAP_COSTS = HERE.parents[1] / "src/scoring/tables/protein-gap-params.tsv"
DNA_GAP_COSTS = GAP_COSTS.with_name("blastn-gap-params.tsv")


def run(command: str, folder: Path) -> str:
    return subprocess.run(shlex.split(command), cwd=folder, check=True, capture_output=True, text=True).stdout


def exact_rows(flags: str, folder: Path, program: str = "blastp") -> list[dict[str, float]]:
    """Each HSP with six digits, and its search's sizes, in the order of the table's lines."""
    reports = json.loads(run(f"{program} {flags} -outfmt 15", folder))["BlastOutput2"]
    searches = [report["report"]["results"]["search"] for report in reports]
    return [
        hsp
        | {"qlen": search["query_len"], "subject": hit["num"], "slen": hit["len"]}
        | {"letters": search["stat"]["db_len"], "sequences": search["stat"]["db_num"]}
        for search in searches
        for hit in search["hits"]
        for hsp in hit["hsps"]
    ]


def tables(program: str, file: str, folder: Path) -> str:
    """Keeps the lines '> NAME FLAGS', and puts BLAST+'s table after each."""
    cases = [line for line in (HERE / file).read_text().splitlines() if line.startswith(">")]
    return "".join(f"{case}\n" + run(f"{program} {case.split(maxsplit=2)[2]}", folder) for case in cases)


def searches(folder: Path) -> str:
    return tables("blastp", "searches.txt", folder)


def dna_searches(folder: Path) -> str:
    return tables("blastn", "dna_searches.txt", folder)


def translated_searches(folder: Path) -> str:
    """Here each line names its program."""
    return tables("", "translated_searches.txt", folder)


def profile_searches(folder: Path) -> str:
    """Rewrites the stored PSSM too, which some of them read."""
    run("psiblast -in_msa family.fa -db DB -out_pssm family.pssm", folder)
    shutil.copy(folder / "family.pssm", HERE)
    return tables("", "profile_searches.txt", folder)


def reports(folder: Path) -> str:
    """Keeps the lines '$ NAME COMMAND', and puts BLAST+'s report after each."""
    run("makeblastdb -in titled_subjects.fa -dbtype prot -out P", folder)
    run("makeblastdb -in planted_subjects.fa -dbtype nucl -out N", folder)
    run("makeblastdb -in frameshift.fa -dbtype nucl -out F", folder)
    cases = [line for line in (HERE / "reports.txt").read_text().splitlines() if line.startswith("$")]
    text = "".join(f"{case}\n" + run(case.split(maxsplit=2)[2], folder) for case in cases)
    return re.sub(r"(Posted date:  ).*", r"\1Unknown", text)


def archive(folder: Path) -> str:
    """Of three queries, against the database that reports() made."""
    return run("blastn -query planted_queries.fa -db N -outfmt 11", folder)


def statistics(folder: Path) -> str:
    """A weak HSP, for which the finite-size correction matters, with each matrix and gap cost."""
    text = "# matrix gapopen gapextend score qlen slen letters evalue bitscore\n"
    for row in csv.DictReader(GAP_COSTS.read_text().splitlines(), delimiter="\t"):
        if not row["gap_open"].isdigit():
            continue
        system = [row["matrix"], row["gap_open"], row["gap_extend"]]
        flags = "-matrix {} -gapopen {} -gapextend {}".format(*system)
        hsp = exact_rows(f"-query peptides.fa -db DB -comp_based_stats 0 {flags}", folder)[-1]
        values = [hsp[key] for key in ("score", "qlen", "slen", "letters", "evalue", "bit_score")]
        text += " ".join(map(str, system + values)) + "\n"
    return text


def dna_statistics(folder: Path) -> str:
    """Each row of the table, costs beyond it, no gaps, and multiples; with an odd score if there is one."""
    rows = list(csv.DictReader(DNA_GAP_COSTS.read_text().splitlines(), delimiter="\t"))
    systems = [f"{r['reward']} {r['penalty']} {r['gap_open']} {r['gap_extend']}" for r in rows]
    for reward, penalty in dict.fromkeys((row["reward"], row["penalty"]) for row in rows):
        systems += [f"{reward} {penalty} 30 12", f"{reward} {penalty} -1 -1"]
    systems += ["2 -4 0 0", "3 -6 6 6", "4 -6 10 4", "6 -9 15 6", "2 -2 4 4"]
    text = "# reward penalty gapopen gapextend (-1: ungapped) score qlen letters sequences evalue bitscore\n"
    for system in systems:
        reward, penalty, gap_open, gap_extend = system.split()
        task = "megablast" if gap_extend == "0" else "blastn"
        gaps = "-ungapped" if gap_open == "-1" else f"-gapopen {gap_open} -gapextend {gap_extend}"
        flags = f"-query dna_queries.fa -db DNA -task {task} -reward {reward} -penalty {penalty} {gaps}"
        hsps = [hsp for hsp in exact_rows(flags, folder, "blastn") if hsp["evalue"] > 0]
        hsp = max(hsps, key=lambda hsp: (hsp["score"] % 2, hsp["evalue"]))
        values = [hsp[key] for key in ("score", "qlen", "letters", "sequences", "evalue", "bit_score")]
        text += " ".join(map(str, [system, *values])) + "\n"
    return text


def numbers(folder: Path) -> str:
    """Two examples of each shape in which a number is printed."""
    flags = "-query queries.fa -db DB -evalue 10000"
    lines = run(f"blastp {flags} -outfmt '6 evalue bitscore'", folder).splitlines()
    shapes: dict[str, list[str]] = {}
    for hsp, line in zip(exact_rows(flags, folder), lines, strict=True):
        shape = re.sub(r"(?<!^)\d|^[1-9]", "9", line)
        shapes.setdefault(shape, []).append(f"{hsp['evalue']}\t{hsp['bit_score']}\t{line}\n")
    return "# evalue, bitscore, and both as printed\n" + "".join(
        r for rows in shapes.values() for r in rows[:2]
    )


def seg(folder: Path) -> str:
    text = "# window low high sequence, then the first and last letter of each region, from 0\n"
    for settings in ("12 2.2 2.5", "10 1.8 2.1", "25 3.0 3.3"):
        output = run(
            "segmasker -in low_complexity.fa -window {} -locut {} -hicut {}".format(*settings.split()), folder
        )
        for record in output.split(">")[1:]:
            text += " ".join([settings, *record.replace(" - ", " ").split()]) + "\n"
    return text


def dust(folder: Path) -> str:
    text = "# level window linker sequence, then the first and last base of each region, from 0\n"
    for settings in ("20 64 1", "12 32 1", "30 64 10", "15 50 32"):
        flags = "-level {} -window {} -linker {}".format(*settings.split())
        for record in run(f"dustmasker -in dna_low_complexity.fa {flags}", folder).split(">")[1:]:
            text += " ".join([settings, *record.replace(" - ", " ").split()]) + "\n"
    return text


def genetic_codes(folder: Path) -> str:
    """Every codon and some ambiguous ones, read off the sequence's alignment with itself."""
    codons = ["".join(codon) for codon in itertools.product("ACGT", repeat=3)]
    bases = "".join(["TGTTGT", *codons, "GCNRATSARMTTTRAAGRCTNNNN", "TGTTGTTGT"])
    (folder / "codons.fa").write_text(f">codons\n{bases}\n")
    run("makeblastdb -in codons.fa -dbtype nucl", folder)
    text = f"# the bases; then each code, and their translation\n{bases}\n"
    for code in (*range(1, 7), *range(9, 17), *range(21, 32), 33):
        flags = f"-query codons.fa -db codons.fa -query_gencode {code} -db_gencode {code} -seg no"
        rows = run(f"tblastx {flags} -outfmt '6 frames qstart sstart qseq'", folder).splitlines()
        text += next(f"{code} {row.split()[3]}\n" for row in rows if row.startswith("1/1\t1\t1\t"))
    return text


def chains(folder: Path) -> str:
    """The HSPs of blastx, with the E-values of sum statistics."""
    text = "# max_intron_length qlen subject slen frame qfrom qto sfrom sto score evalue\n"
    keys = ("qlen", "subject", "slen", "query_frame", "query_from", "query_to", "hit_from", "hit_to")
    for intron in (0, 30, 1000):
        flags = f"-query genes.fa -db PRODUCTS -comp_based_stats 0 -evalue 1e-4 -max_intron_length {intron}"
        for hsp in exact_rows(flags, folder, "blastx"):
            text += " ".join(map(str, [intron, *(hsp[key] for key in (*keys, "score", "evalue"))])) + "\n"
    return text


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for fasta in HERE.glob("*.fa"):
            shutil.copy(fasta, folder)
        run("makeblastdb -in subjects.fa -dbtype prot -out DB", folder)
        run("makeblastdb -in dna_subjects.fa -dbtype nucl -out DNA", folder)
        run("makeblastdb -in genes.fa -dbtype nucl -out GENES", folder)
        run("makeblastdb -in gene_products.fa -dbtype prot -out PRODUCTS", folder)
        for make in (
            *(searches, reports, archive, statistics, numbers, seg),
            *(dna_searches, dna_statistics, dust),
            *(translated_searches, genetic_codes, chains, profile_searches),
        ):
            (HERE / f"{make.__name__}.txt").write_text(make(folder))


if __name__ == "__main__":
    main()
