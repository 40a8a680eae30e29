"""Seeded families of sequences, with the features that aligners get wrong."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from itertools import product
from random import Random

from hits import read_fasta
from searchers import ROOT

Records = list[tuple[str, str]]

AMINO_ACIDS = "ACDEFGHIKLMNPQRSTVWY"
SIMILAR = ("AGST", "ILMV", "FWY", "DENQ", "HKRQ", "CAS", "PAS")
STANDARD_CODE = "FFLLSSSSYY**CC*WLLLLPPPPHHQQRRRRIIIMTTTTNNKKSSRRVVVVAAAADDEEGGGG"
CODONS = ["".join(codon) for codon in product("TCAG", repeat=3)]
CODES_OF = {"A": "RWMDHVN", "C": "YSMBHVN", "G": "RSKBDVN", "T": "YWKBDHN"}
COMPLEMENT = str.maketrans("ACGTRYKMBDHVacgtrykmbdhv", "TGCAYRMKVHDBtgcayrmkvhdb")


@cache
def example_proteins() -> list[str]:
    return [letters for _, letters in read_fasta(ROOT / "examples/proteins.fa.gz") if len(letters) >= 60]


def reverse_complement(dna: str) -> str:
    return dna.translate(COMPLEMENT)[::-1]


def back_translate(random: Random, protein: str) -> str:
    codons = {a: [c for c, b in zip(CODONS, STANDARD_CODE, strict=True) if a == b] for a in set(protein)}
    return "".join(random.choice(codons[residue] or ["NNN"]) for residue in protein)


@dataclass
class Evolution:
    """Makes and changes sequences of one alphabet."""

    random: Random
    is_dna: bool

    @property
    def alphabet(self) -> str:
        return "ACGT" if self.is_dna else AMINO_ACIDS

    def length(self, least: int, most: int) -> int:
        """Log-uniform."""
        return round(least * float((most / least) ** self.random.random()))

    def noise(self, length: int) -> str:
        if not self.is_dna:
            return "".join(self.random.choices(self.random.choice(example_proteins()), k=length))
        gc = self.random.choice([0.5, 0.5, 0.3, 0.65])
        return "".join(self.random.choices("ACGT", [1 - gc, gc, gc, 1 - gc], k=length))

    def piece(self, letters: str, length: int) -> str:
        start = self.random.randint(0, max(0, len(letters) - length))
        return letters[start : start + length]

    def insert(self, letters: str, part: str, replaced: int = 0) -> str:
        at = self.random.randint(0, len(letters))
        return letters[:at] + part + letters[at + replaced :]

    def substitute(self, letter: str) -> str:
        groups = [group for group in (("AG", "CT") if self.is_dna else SIMILAR) if letter in group]
        pool = self.random.choice(groups) if groups and self.random.random() < 0.5 else self.alphabet
        return self.random.choice(pool.replace(letter, ""))

    def mutate(self, letters: str, distance: float) -> str:
        """`distance` is the share of letters that are replaced; gaps come with it."""
        gap_rate = distance * self.random.choice([0, 0.02, 0.06, 0.2 if self.is_dna else 0.06])
        changed: list[str] = []
        for letter in letters:
            changed.append(self.substitute(letter) if self.random.random() < distance else letter)
            if self.random.random() < gap_rate:
                size = self.random.choice([1, 1, 1, 2, 3, self.length(1, 40)])
                if self.random.random() < 0.5:
                    changed += self.noise(size)
                else:
                    del changed[max(1, len(changed) - size) :]
        return "".join(changed)

    def tandem_repeat(self, letters: str) -> str:
        unit = self.noise(self.length(2, 60))
        copies = self.length(2, max(3, (300 if self.is_dna else 100) // len(unit)))
        return self.insert(letters, self.mutate(unit * copies, self.random.choice([0, 0.03, 0.1])))

    def dispersed_repeat(self, letters: str) -> str:
        unit = self.piece(letters, self.length(20, 300 if self.is_dna else 100))
        for _ in range(self.random.randint(1, 4)):
            letters = self.insert(letters, self.any_strand(self.mutate(unit, self.random.uniform(0, 0.15))))
        return letters

    def homopolymers(self, letters: str) -> str:
        for _ in range(self.random.randint(1, 5)):
            letters = self.insert(letters, self.random.choice(self.alphabet) * self.length(4, 30))
        return letters

    def slippage(self, letters: str) -> str:
        """Runs of one letter grow or shrink, as in long reads."""
        return "".join(
            letter * (self.random.choice([0, 2, *[1] * 10]) if letters[at : at + 3] == letter * 3 else 1)
            for at, letter in enumerate(letters)
        )

    def ambiguity_codes(self, letters: str) -> str:
        changed = list(letters)
        for at in self.random.choices(range(len(letters)), k=self.length(1, max(2, len(letters) // 15))):
            codes = CODES_OF.get(changed[at], "N") if self.is_dna else "BZJXUO*"
            changed[at] = self.random.choice(codes)
        return "".join(changed)

    def unknown_run(self, letters: str) -> str:
        size = self.length(1, max(2, min(200, len(letters) // 4)))
        return self.insert(letters, ("N" if self.is_dna else "X") * size, self.random.choice([0, size, size]))

    def rearrangement(self, letters: str) -> str:
        at = self.random.randint(0, len(letters))
        return self.any_strand(letters[at:]) + letters[:at]

    def any_strand(self, letters: str) -> str:
        return reverse_complement(letters) if self.is_dna and self.random.random() < 0.5 else letters

    def lower_case(self, letters: str) -> str:
        for _ in range(self.random.choice([0, 1, 1, 3])):
            at, size = self.random.randint(0, len(letters)), self.length(3, max(4, len(letters) // 2))
            letters = letters[:at] + letters[at : at + size].lower() + letters[at + size :]
        return letters

    def maybe(self, chance: float, letters: str, *changes: Callable[[str], str]) -> str:
        for change in changes:
            if self.random.random() < chance:
                letters = change(letters)
        return letters

    def ancestor(self) -> str:
        if self.is_dna:
            letters = self.noise(self.length(80, 3000))
        else:
            letters = self.piece(self.random.choice(example_proteins()), self.length(50, 700))
        return self.maybe(0.25, letters, self.tandem_repeat, self.dispersed_repeat, self.homopolymers)

    def query(self, ancestor: str, is_short: bool) -> str:
        if is_short:
            length = self.length(14, 60) if self.is_dna else self.length(7, 40)
            letters = self.mutate(self.piece(ancestor, length), self.random.choice([0, 0, 0.06]))
            return self.maybe(0.3 if self.is_dna else 0.1, letters, self.ambiguity_codes)
        return self.maybe(0.15, ancestor, self.ambiguity_codes, self.unknown_run)

    def relative(self, ancestor: str) -> str:
        near = [0, 0.002, 0.01, 0.03, 0.045, 0.06]
        far = [0.08, 0.12, 0.18, 0.25] if self.is_dna else [0.15, 0.3, 0.45, 0.55, 0.65, 0.7]
        letters = self.maybe(0.2, ancestor, lambda whole: self.piece(whole, self.length(20, len(whole) + 20)))
        letters = self.mutate(letters, self.random.choice(near + far))
        changes = self.slippage, self.dispersed_repeat, self.rearrangement
        letters = self.maybe(0.12, letters, *changes, self.ambiguity_codes, self.unknown_run)
        most = self.random.choice([1, 100, 100, 20_000 if self.is_dna else 600])
        return (
            self.noise(self.length(1, most) - 1) + self.any_strand(letters) + self.noise(self.length(1, most))
        )

    def gene(self, protein: str, is_short: bool) -> str:
        """Of an Evolution of DNA: with introns, frameshifts and flanks."""
        dna = back_translate(self.random, protein)
        if is_short:
            return self.any_strand(self.noise(self.random.randint(0, 8)) + dna)
        for _ in range(self.random.choice([0, 0, 1, 3])):
            dna = self.insert(dna, self.noise(self.random.choice([1, 2, self.length(30, 400)])))
        dna = self.maybe(0.12, dna, self.ambiguity_codes, self.unknown_run)
        most = self.random.choice([3, 300, 300, 4000])
        return self.any_strand(self.noise(self.length(1, most)) + dna + self.noise(self.length(1, most)))


def make_families(random: Random, program: str, share_of_short: float) -> tuple[Records, Records]:
    """Queries, and subjects of which most are related to one."""
    family, dna = Evolution(random, program == "blastn"), Evolution(random, True)
    queries: list[str] = []
    subjects: list[str] = []
    for _ in range(random.randint(2, 4)):
        ancestor = family.ancestor()
        is_short = random.random() < share_of_short
        query = family.query(ancestor, is_short)
        queries.append(dna.gene(query, is_short) if program in ("blastx", "tblastx") else query)
        subjects += (family.relative(ancestor) for _ in range(random.randint(2, 6)))
    subjects += (family.noise(family.length(5, 1000)) for _ in range(random.randint(1, 4)))
    if program in ("tblastn", "tblastx"):
        subjects = [dna.gene(subject, False) for subject in subjects]
    subjects += random.choices(subjects, k=random.choice([0, 0, 2]))  # they tie
    random.shuffle(subjects)
    return (
        [(f"q{number}", dna.lower_case(letters)) for number, letters in enumerate(queries)],
        [(f"s{number}", dna.lower_case(letters)) for number, letters in enumerate(subjects)],
    )
