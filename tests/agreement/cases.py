"""The searches of the differential test: a program and a seed settle the sequences and the flags."""

import shlex
from dataclasses import dataclass
from random import Random

from searchers import value_of
from sequences import Records, make_families

# A task comes up as often as it is listed.
TASKS = {
    "blastn": ["megablast", "megablast", "blastn", "blastn", "dc-megablast", "blastn-short"],
    "blastp": ["blastp", "blastp", "blastp", "blastp-short", "blastp-fast"],
    "blastx": ["blastx", "blastx", "blastx", "blastx-fast"],
    "tblastn": ["tblastn", "tblastn", "tblastn", "tblastn-fast"],
    "tblastx": ["tblastx"],
}

# A case takes a few of its task's lines, and one of the choices in each.
EVERY_TASK = [
    "-evalue 1e-10 | -evalue 1e-3 | -evalue 100",
    "-max_target_seqs 1 | -max_target_seqs 5",
    "-max_hsps 1 | -max_hsps 2",
    "-qcov_hsp_perc 40",
    "-culling_limit 1 | -culling_limit 2",
    "-dbsize 100000000 | -searchsp 1000000000",
    "-lcase_masking | -lcase_masking -soft_masking true | -lcase_masking -soft_masking false",
    "-query_loc 4-150",
]
DNA_QUERY = ["-strand plus | -strand minus"]
DNA = [
    "-dust no | -dust yes | -dust '10 32 1' | -soft_masking false",
    "-perc_identity 80 | -perc_identity 97",
    "-ungapped",
    "-xdrop_ungap 10 | -xdrop_ungap 40",
    "-xdrop_gap 10 | -xdrop_gap 60",
    "-xdrop_gap_final 30 | -xdrop_gap_final 150",
    "-min_raw_gapped_score 60",
    "-reward 1 -penalty -1 -gapopen 2 -gapextend 1 | -reward 1 -penalty -3 -gapopen 2 -gapextend 2"
    " | -reward 2 -penalty -3 -gapopen 4 -gapextend 4 | -reward 4 -penalty -5 -gapopen 12 -gapextend 8"
    " | -reward 2 -penalty -4 -gapopen 4 -gapextend 4",
]
DNA_WORDS = {
    "megablast": [
        "-word_size 12 | -word_size 16 | -word_size 20 | -word_size 32 | -word_size 64",
        "-reward 1 -penalty -3 | -reward 2 -penalty -3 | -no_greedy -gapopen 2 -gapextend 2",
        "-window_size 40",
    ],
    "blastn": [
        "-word_size 7 | -word_size 9 | -word_size 15",
        "-window_size 40 | -window_size 40 -off_diagonal_range 3",
    ],
    "dc-megablast": [
        "-word_size 12",
        "-template_type optimal -template_length 16 | -template_type coding -template_length 21"
        " | -template_type coding_and_optimal -template_length 18",
        "-window_size 0",
    ],
    "blastn-short": ["-word_size 4 | -word_size 5 | -word_size 10"],
}
PROTEIN = [
    "-matrix BLOSUM45 | -matrix BLOSUM50 | -matrix BLOSUM80 | -matrix BLOSUM90 | -matrix PAM30"
    " | -matrix PAM70 | -matrix PAM250",
    "-seg yes | -seg no | -seg '10 1.8 2.1' | -seg yes -soft_masking true",
    "-xdrop_ungap 3 | -xdrop_ungap 20",
]
PROTEIN_WORDS = [
    "-word_size 2 | -word_size 2 -threshold 8 | -word_size 3 | -word_size 4 | -word_size 5 -threshold 20",
    "-threshold 9 | -threshold 16",
    "-window_size 0 | -window_size 15 | -window_size 100",
]
GAPPED_PROTEIN = [
    "-comp_based_stats 0 | -comp_based_stats 0 | -comp_based_stats 1 | -comp_based_stats 3",
    "-matrix BLOSUM62 -gapopen 9 -gapextend 2 | -matrix BLOSUM62 -gapopen 13 -gapextend 1",
    "-xdrop_gap 8 | -xdrop_gap 40",
    "-xdrop_gap_final 15 | -xdrop_gap_final 100",
]
SMITH_WATERMAN = ["-use_sw_tback"]  # BLAST+'s tblastn may never end with it
CHAINS = ["-sum_stats false"]
INTRONS = ["-max_intron_length 500", "-ungapped -comp_based_stats 0"]
QUERY_CODE = ["-query_gencode 2 | -query_gencode 11"]
SUBJECT_CODE = ["-db_gencode 4"]
OF_PROGRAM = {
    "blastn": DNA_QUERY + DNA,
    "blastp": PROTEIN + GAPPED_PROTEIN + SMITH_WATERMAN,
    "blastx": PROTEIN + GAPPED_PROTEIN + SMITH_WATERMAN + DNA_QUERY + CHAINS + INTRONS + QUERY_CODE,
    "tblastn": PROTEIN + GAPPED_PROTEIN + CHAINS + INTRONS + SUBJECT_CODE,
    "tblastx": PROTEIN + DNA_QUERY + CHAINS + QUERY_CODE + SUBJECT_CODE,
}


@dataclass
class Case:
    program: str
    task: str
    seed: int
    flags: list[str]
    has_database: bool  # or else -subject
    queries: Records
    subjects: Records

    @property
    def name(self) -> str:
        return f"{self.program}-{self.seed}"


def choose_flags(random: Random, program: str, task: str) -> list[str]:
    words = DNA_WORDS.get(task, [] if task.endswith("-fast") else PROTEIN_WORDS)
    flags = [] if program == "tblastx" else ["-task", task]
    for line in random.sample(EVERY_TASK + OF_PROGRAM[program] + words, random.choice([0, 1, 1, 2, 2, 3, 4])):
        choice = shlex.split(random.choice(line.split("|")))
        if program == "tblastx" and value_of("-word_size", choice) == "5":
            continue  # a newer BLAST+ refuses it
        if not any(word in flags for word in choice if word[1:2].isalpha() and word[0] == "-"):
            flags += choice
    return flags


def make_case(program: str, seed: int) -> Case:
    random = Random(f"{program} {seed}")
    task = TASKS[program][seed % len(TASKS[program])]
    queries, subjects = make_families(random, program, 0.8 if task.endswith("-short") else 0.2)
    flags = choose_flags(random, program, task)
    if program == "tblastx" or (program != "blastn" and "-ungapped" in flags):
        del queries[1:]  # BLAST+ would chain by the mean length of all
    # BLAST+ searches -subject with code 1, whatever it is told.
    has_database = random.random() < 0.6 or value_of("-db_gencode", flags) is not None
    return Case(program, task, seed, flags, has_database, queries, subjects)
