"""shardblast serve and its clients. SHARDBLAST_PROGRAM and SHARDBLAST_MPIEXEC name the programs."""

import io
import json
import os
import random
import shlex
import shutil
import signal
import socket
import stat
import subprocess
import tarfile
import time
import unittest
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import urlencode

from serving import PATIENCE_SECONDS, environment, read_reply, records_of, serving, text_of

PROGRAM = Path(os.environ["SHARDBLAST_PROGRAM"]).resolve()
DATA = Path(__file__).resolve().parents[1] / "data"
QUERIES = records_of(DATA / "queries.fa")
TOKEN = "a-secret-of-some-length"
# As in program.hpp.
OPEN_MPI = (
    "OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_rmaps_base_oversubscribe=1 "
    "PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe OMPI_MCA_hwloc_base_binding_policy=none "
    "OMPI_MCA_oob_tcp_if_include=lo OMPI_MCA_btl_tcp_if_include=lo OMPI_MCA_pml=ob1 "
    "OMPI_MCA_odls_base_sigkill_timeout=0"
)


class ServerTest(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(TemporaryDirectory()))
        for file in [*DATA.glob("*.fa"), DATA / "family.pssm"]:
            shutil.copy(file, self.folder)
        self.output_of(
            "makedb -in subjects.fa -dbtype prot -out DB -chunk_letters 1000 -parse_seqids -taxid 9"
        )

    def run_program(self, words, stdin=b"", program=PROGRAM, **variables):
        return subprocess.run(
            [program, *shlex.split(words)],
            input=stdin,
            capture_output=True,
            cwd=self.folder,
            env=environment(**variables),
            check=False,
        )

    def output_of(self, words, stdin=b"", **variables):
        done = self.run_program(words, stdin, **variables)
        self.assertEqual(done.returncode, 0, (words, done.stderr))
        return done.stdout

    def expect_refusal(self, words, cause, stdin=b"", **variables):
        done = self.run_program(words, stdin, **variables)
        self.assertIn(cause, done.stderr.decode(), words)
        self.assertNotEqual(done.returncode, 0)
        self.assertEqual(done.stdout, b"")

    def serve(self, flags="-db DB", listen="socket", ranks=1):
        launcher = ["env", *OPEN_MPI.split(), os.environ["SHARDBLAST_MPIEXEC"], "-n", str(ranks)]
        command = [PROGRAM, "serve", "-listen", listen, "-device", "cpu", *shlex.split(flags)]
        return self.enterContext(serving(launcher + command if ranks > 1 else command, TOKEN, self.folder))

    def expect_same(self, words, stdin=b""):
        """The status, the standard streams, and the files in out/."""
        results = []
        for flags in ("-device cpu", "-server socket"):
            out = self.folder / "out"
            out.mkdir()
            done = self.run_program(f"{words} {flags}", stdin)
            files = {file.name: file.read_bytes() for file in out.iterdir()}
            results.append((done.returncode, done.stdout, done.stderr, files))
            shutil.rmtree(out)
        self.assertEqual(results[1], results[0], words)
        return results[0]

    def await_count(self, server, name, count):
        deadline = time.monotonic() + PATIENCE_SECONDS
        while int(server.info()[name]) != count:
            self.assertLess(time.monotonic(), deadline, f"{name} did not become {count}")
            time.sleep(0.01)

    def occupy(self, server):
        """With a search that lasts until its connection is closed."""
        scans = int(server.info()["scans"])
        body = server.request("psiblast", b"".join(QUERIES) * 15_000, {"-num_iterations": "5"})
        connection = self.enterContext(server.post("/search", body))
        self.await_count(server, "scans", scans + 1)
        return connection


class SameBytes(ServerTest):
    def test_protein_searches(self):
        self.serve()
        (self.folder / "ids").write_text("B8I7Y8\nQ1BRV7\n")
        (self.folder / "taxa").write_text("9\n")
        (self.folder / "empty").write_text("")
        (self.folder / "options").write_text("evalue = 1e-5\noutfmt = 7\n")
        search = "blastp -query queries.fa -db ./DB"
        for words in (
            *(f"{search} -outfmt {number} -out out/hits" for number in (0, 5, 11, 13, 14, 18)),
            f"{search} -config options -query_part 2/2 -num_threads 1",
            f"{search} -outfmt 15 -seqidlist ids",
            f"{search} -outfmt 7 -seqidlist empty",
            f"{search} -outfmt '6 std staxids' -taxidlist taxa",
            "blastp -task blastp-short -query peptides.fa -db DB -evalue 10",
            "blastx -query genes.fa -db DB -outfmt 6",
            "psiblast -query queries.fa -db DB -num_iterations 3 -save_each_pssm -out_pssm out/p"
            " -out_ascii_pssm - -out out/hits",
            "psiblast -in_msa family.fa -db DB -outfmt 5",
            "psiblast -in_pssm family.pssm -db DB -outfmt 7",
            "msa -query queries.fa -db DB -out out -hits out/hits -msa_format stockholm",
        ):
            status, text, _, files = self.expect_same(words)
            self.assertTrue(status == 0 and (text or files), words)

    def test_nucleotide_searches(self):
        self.output_of("makeblastdb -in dna_subjects.fa -dbtype nucl -out NT")
        self.serve("-db NT")
        for words in ("blastn -outfmt 17", "blastn -outfmt 5 -task blastn -penalty -3", "tblastx -outfmt 6"):
            self.assertTrue(self.expect_same(f"{words} -db NT", (DATA / "dna_queries.fa").read_bytes())[1])
        self.assertTrue(self.expect_same("tblastn -db NT -in_pssm family.pssm")[1])

    def test_warnings_and_errors(self):
        self.serve()
        search = "blastp -db DB -outfmt 6"
        self.assertIn(b"is empty", self.expect_same(search, b">caf\xe9\n\n" + QUERIES[0])[2])
        self.assertIn(b"no queries", self.expect_same(search)[2])
        for words, stdin, status in (
            (search, b">a\n\0\n", 1),
            (f"{search} -matrix NONE", QUERIES[0], 1),
            ("blastn -db DB", b"ACGT", 2),
            ("msa -db DB -out out", b">a\nMKVLAAGIVG::MKV\n", 1),
        ):
            self.assertEqual(self.expect_same(words, stdin)[0], status, words)
        self.expect_refusal(f"{search} -server socket -out DB.index.h5", "is an input", QUERIES[0])


class Choosing(ServerTest):
    def test_the_flag_refuses_and_the_variable_searches_here(self):
        server = self.serve("-db DB -max_request 2K")
        self.output_of("makedb -in peptides.fa -dbtype prot -out OTHER")
        for flags, cause, stdin in (
            ("-db OTHER", "is other files", QUERIES[0]),
            ("-subject subjects.fa", "-subject cannot go with a server", QUERIES[0]),
            ("-db DB -report run.json", "-report cannot go with a server", QUERIES[0]),
            ("-db DB", "-max_request of 2048", b"".join(QUERIES) * 3),
        ):
            words = f"blastp -outfmt 7 {flags}"
            self.expect_refusal(f"{words} -server socket", cause, stdin)
            self.assertEqual(
                self.output_of(words, stdin, SHARDBLAST_SERVER="socket"), self.output_of(words, stdin)
            )
        self.assertEqual(server.info()["searches"], b"0")

        link = self.run_program(
            "-db DB", QUERIES[0], PROGRAM.parent / "links/blastp", SHARDBLAST_SERVER="socket"
        )
        self.assertEqual((link.stdout, link.stderr), (self.output_of("blastp -db DB", QUERIES[0]), b""))
        self.assertEqual(self.output_of("blastp -server socket", QUERIES[0]), link.stdout)
        self.assertEqual(self.output_of("blastp -db DB", QUERIES[0], SHARDBLAST_SERVER="gone"), link.stdout)
        self.assertEqual(server.info()["searches"], b"2")

        self.output_of("makedb -in peptides.fa -dbtype prot -out DB")
        self.expect_refusal("blastp -db DB -server socket", "has changed since")

    def test_files_that_were_written_over_are_not_searched(self):
        self.output_of("makeblastdb -in subjects.fa -dbtype prot -out X")
        server = self.serve("-db X", ranks=2)
        self.assertTrue(self.expect_same("blastp -db X", QUERIES[0])[1])
        titles = self.folder / "X.phr"
        titles.write_bytes(titles.read_bytes().replace(b"rotein", b"ROTEIN"))
        self.expect_refusal("blastp -server socket", "have changed; restart", QUERIES[0])
        self.expect_refusal("blastp -db X -server socket", "has changed since", QUERIES[0])
        ticket = json.loads(read_reply(server.post("/ticket/msa", b"q=>101%0AMKVLAAGIVG&mode=all"))[1])
        while ticket["status"] == "PENDING":
            ticket = json.loads(server.get(f"/ticket/{ticket['id']}")[1])
        self.assertIn("have changed; restart", ticket["error"])

    def test_the_taxonomy_must_be_the_servers(self):
        for name, parent in (("ours", 5), ("theirs", 1)):
            (self.folder / name).mkdir()
            (self.folder / name / "nodes.dmp").write_text(f"1 | 1 |\n5 | 1 |\n9 | {parent} |\n")
        search = "blastp -db DB -query queries.fa -outfmt 6"
        expected = self.output_of(f"{search} -taxids 5", BLASTDB="ours")
        self.assertTrue(expected)
        for name, flags, cause in (("none", "", "has none"), ("other", "-taxonomy theirs", "has others")):
            self.serve(f"-db DB {flags}", name)
            self.expect_refusal(f"{search} -taxids 5 -server {name}", cause, BLASTDB="ours")
            self.expect_refusal(f"blastp -outfmt '6 ssciname' -server {name}", cause, BLASTDB="ours")
            self.assertEqual(
                self.output_of(f"{search} -taxids 5", BLASTDB="ours", SHARDBLAST_SERVER=name), expected
            )
            self.assertEqual(self.output_of(f"{search} -server {name}", BLASTDB="ours"), expected)
        self.serve("-db DB -taxonomy ours")
        self.assertEqual(self.output_of(f"{search} -taxids 5 -server socket", BLASTDB="ours"), expected)
        self.assertEqual(self.output_of(f"{search} -taxids 5 -server socket"), expected)
        self.expect_refusal(f"{search} -taxids 5", "leaves none", SHARDBLAST_SERVER="socket")

    def test_a_silent_server_is_given_up(self):
        server = self.serve()
        server.process.send_signal(signal.SIGSTOP)
        self.addCleanup(server.process.send_signal, signal.SIGCONT)
        search = "blastp -db DB -query queries.fa"
        with ThreadPoolExecutor() as pool:
            local = pool.submit(self.output_of, search, SHARDBLAST_SERVER="socket")
            self.expect_refusal(f"{search} -server socket", "stopped, or still loading")
        self.assertEqual(local.result(), self.output_of(search))


class Access(ServerTest):
    def test_the_socket_is_private_and_replaces_only_a_dead_one(self):
        path = self.folder / "socket"
        with socket.socket(socket.AF_UNIX) as dead:
            dead.bind(str(path))
        server = self.serve()
        self.assertEqual(stat.S_IMODE(path.stat().st_mode), 0o600)
        self.expect_refusal("serve -db DB -listen socket", "a server already listens")
        self.expect_refusal("serve -db DB -listen queries.fa", "is not a socket of yours")
        (self.folder / "link").symlink_to(path)
        self.expect_refusal("blastp -server link", "is not a socket")
        server.process.terminate()
        server.process.wait()
        self.assertFalse(path.exists())

    @unittest.skipUnless(os.geteuid() == 0, "only root can give a socket to another user")
    def test_another_users_socket_is_not_trusted(self):
        self.serve()
        os.chown(self.folder / "socket", 1, 1)
        self.expect_refusal("blastp -server socket", "another user's socket")

    def test_a_port_needs_the_token(self):
        self.expect_refusal("serve -db DB -listen 127.0.0.1:0", "SHARDBLAST_TOKEN", SHARDBLAST_TOKEN="short")
        server = self.serve(listen="127.0.0.1:0")
        search = f"blastp -db DB -query queries.fa -server {server.address}"
        self.expect_refusal(search, "(401)", SHARDBLAST_TOKEN=TOKEN + "x")
        self.expect_refusal(f"serve -db DB -listen {server.address}", "in use", SHARDBLAST_TOKEN=TOKEN)
        self.assertEqual(replace(server, token="").get("/ticket/0")[0], 401)
        expected = self.output_of("blastp -db DB -query queries.fa")
        self.folder /= "elsewhere"
        self.folder.mkdir()
        shutil.copy(DATA / "queries.fa", self.folder)
        self.assertEqual(self.output_of(search, SHARDBLAST_TOKEN=TOKEN), expected)

    def test_a_request_names_no_file(self):
        server = self.serve()

        def ask(command, flags):
            return read_reply(server.post("/search", server.request(command, b"", flags)))

        for flag in ("-out", "-config", "-subject", "-taxonomy", "-checkpoint", "-report", "-stage_dir"):
            self.assertEqual(ask("blastp", {flag: "made"}), (400, f"a request cannot have '{flag}'".encode()))
        self.assertEqual(text_of(ask("blastp", {"-query": "queries.fa", "-outfmt": "6"})[1]), b"")
        self.assertIn(b"leaves none", ask("blastp", {"-seqidlist": "subjects.fa"})[1])
        self.assertIn(b"is empty", ask("psiblast", {"-in_msa": "family.fa"})[1])
        body = server.request("psiblast", QUERIES[0], {"-out_pssm": "made", "-num_iterations": "2"})
        self.assertIn(b"out_pssm: ", read_reply(server.post("/search", body))[1])
        self.assertFalse((self.folder / "made").exists())

    def test_a_long_header_fits_a_small_stack(self):
        command = ["prlimit", "--stack=1000000", PROGRAM, "serve", "-db", "DB", "-listen", "socket"]
        server = self.enterContext(serving([*command, "-device", "cpu"], folder=self.folder))
        head = server.head("/info", more=f"Range: bytes={'1-2,' * 2000}1-2\r\n")
        self.assertIn(read_reply(server.send(head))[0], (200, 416))
        self.assertEqual(server.info()["database"], b"DB")

    def test_headers_are_bounded(self):
        for listen in ("socket", "127.0.0.1:0"):
            server = self.serve(listen=listen)
            for endless in (b"x" * 40_000, b"GET /info HTTP/1.1\r\n" + b"A: b\r\n" * 6000):
                self.assertEqual(read_reply(server.send(endless))[0], 431)
            head = server.head("/info")
            in_pieces = server.send(head[:-1])
            self.assertEqual(server.info()["database"], b"DB")
            in_pieces.sendall(head[-1:])
            self.assertEqual(read_reply(in_pieces)[0], 200)

    def test_limits(self):
        server = self.serve("-db DB -max_queue 2 -max_answer 1G")
        self.assertEqual(read_reply(server.send(server.head("/search", (16 << 20) + 1)))[0], 413)
        with self.occupy(server), server.post("/search", server.request("blastp", QUERIES[0], {})):
            self.await_count(server, "waiting", 1)
            self.expect_refusal("blastp -server socket", "-max_queue of 2", QUERIES[0] * 10_000)
            reply = read_reply(server.post("/ticket/msa", b"q=>101%0AMKVLAAGIVG&mode=all"))
            self.assertEqual(json.loads(reply[1]), {"status": "RATELIMIT"})
        self.serve("-db DB -max_answer 1K", "small")
        self.expect_refusal("blastp -server small -query queries.fa", "-max_answer of 1024")


class Sharing(ServerTest):
    def expect_each_its_own(self, ranks):
        server = self.serve("-db DB -batch_letters 2000", ranks=ranks)
        low = (DATA / "low_complexity.fa").read_bytes() + (DATA / "masked_protein.fa").read_bytes()
        formats = [{"-outfmt": number, "-seg": "yes"} for number in ("6", "0", "5", "15", "7 std qseq", "11")]
        good = [("blastp", low + b"".join(QUERIES[at:]), flags) for at, flags in enumerate(formats)]
        good += [("psiblast", query, {"-num_iterations": "2", "-outfmt": "5"}) for query in QUERIES[:2]]
        good += [("blastp", QUERIES[0], {"-outfmt": "6", "-evalue": "1e-9"})]
        bodies = [server.request(*request) for request in good]
        with self.occupy(server):
            bad = server.post("/search", server.request("blastp", QUERIES[0] + b">a\n\0\n", formats[0]))
            self.await_count(server, "waiting", 1)
            with server.post("/search", bodies[0]):
                self.await_count(server, "waiting", 2)
            self.await_count(server, "waiting", 1)
            connections = [server.post("/search", body) for body in bodies]
            self.await_count(server, "waiting", 1 + len(good))
        for connection, (command, queries, flags) in zip(connections, good, strict=True):
            expected = self.output_of(shlex.join([command, "-db", "DB", *sum(flags.items(), ())]), queries)
            self.assertEqual(text_of(read_reply(connection)[1]), expected, flags)
        self.assertIn(b"standard input, line", text_of(read_reply(bad)[1]))
        self.assertEqual(server.info()["scans"], b"4")

        # This one fails the whole scan.
        with self.occupy(server):
            bad, other = (
                server.post("/search", server.request("msa", q, {})) for q in (b"MKVL::M", QUERIES[0])
            )
            self.await_count(server, "waiting", 2)
        self.assertIn(b"has an empty chain", text_of(read_reply(bad)[1]))
        table = self.output_of("msa -db DB -out out -hits -", QUERIES[0])
        self.assertEqual(text_of(read_reply(other)[1]), next(self.folder.glob("out/*")).read_bytes() + table)

    def test_one_rank(self):
        self.expect_each_its_own(1)

    def test_three_ranks(self):
        self.expect_each_its_own(3)

    def test_an_abandoned_search_ends_within_its_slab(self):
        draw = random.Random(1)

        def proteins(count):
            return "".join(
                f">{at}\n{''.join(draw.choices('ACDEFGHIKLMNPQRSTVWY', k=500))}\n" for at in range(count)
            ).encode()

        def ticks():
            return int(Path(f"/proc/{server.process.pid}/stat").read_text().split()[13])

        self.output_of("makedb -dbtype prot -out LARGE", proteins(100) * 200)
        server = self.serve("-db LARGE -num_threads 1 -batch_letters 1000000")
        # One batch and one slab, which would outlast the test's patience.
        body = server.request("blastp", proteins(2000), {"-sensitivity": "exhaustive", "-outfmt": "6"})
        scanning = ticks() + os.sysconf("SC_CLK_TCK")
        with server.post("/search", body):
            while ticks() < scanning:
                time.sleep(0.01)
        self.assertIn(
            b"footer", read_reply(server.post("/search", server.request("blastp", QUERIES[0], {})))[1]
        )

    def test_ranks_outlive_a_query_whose_hits_do_not_fit(self):
        draw = random.Random(1)
        unit, plain = ("".join(draw.choices("ACGT", k=length)) for length in (20, 100_000))
        (self.folder / "repeats.fa").write_text(f">plain\n{plain}\n>repeats\n{(unit + 'NNNNN') * 2000}\n")
        self.output_of("makedb -in repeats.fa -dbtype nucl -out NT")
        self.serve("-db NT -host_memory 100M", ranks=2)
        search = "blastn -task blastn -db NT -outfmt 6"
        self.expect_refusal(f"{search} -server socket", "the hits of one query", f"{unit}NNN".encode() * 2000)
        self.assertTrue(self.expect_same(search, plain[:100].encode())[1])


class ColabFold(ServerTest):
    def setUp(self):
        super().setUp()
        self.chains = ["MERNLRKERVGIVSSNKMDKTVTVAVKWREKHPIYGKFVN", "MTHQSHAYHLVNPSPWPLSGALTALLMTTGLTMWYHFNSM"]
        self.chains.append("MQIFVKTLTGKTITLEVEPSDTIENVKAKIQDKEGIPPDQ")
        rows = [(0, 1), (1, 1), (2, 1), (0, 2), (1, 2), (1, 3)]
        fasta = "".join(f">c{at}s{taxon} OX={taxon}\n{self.chains[at][taxon:]}\n" for at, taxon in rows)
        self.output_of("makedb -dbtype prot -out DB", fasta.encode())
        self.server = self.serve(listen="127.0.0.1:0")

    def submit(self, path, mode, chains):
        form = {"q": "".join(f">{101 + at}\n{chain}\n" for at, chain in enumerate(chains)), "mode": mode}
        return json.loads(read_reply(self.server.post(f"/ticket/{path}", urlencode(form).encode()))[1])

    def blocks(self, *request):
        ticket = self.submit(*request)
        while ticket["status"] in ("PENDING", "RUNNING"):
            time.sleep(0.01)
            ticket = json.loads(self.server.get(f"/ticket/{ticket['id']}")[1])
        self.assertEqual(self.submit(*request), {"id": ticket["id"], "status": "COMPLETE"})
        packed = io.BytesIO(self.server.get(f"/result/download/{ticket['id']}")[1])
        with tarfile.open(fileobj=packed, mode="r:gz") as tar:
            return {file.name: tar.extractfile(file).read().decode().split("\0")[:-1] for file in tar}

    def test_monomers_get_the_files_of_msa(self):
        queries = [f">{101 + at}\n{chain}\n" for at, chain in enumerate(self.chains)]
        self.output_of("msa -db DB -out out -max_identity 100", "".join(queries).encode())
        alignments = [file.read_text() for file in sorted(self.folder.glob("out/*"))]
        self.assertEqual([text.count(">") for text in alignments], [3, 4, 2])
        self.assertEqual(
            self.blocks("msa", "env-nofilter", self.chains),
            {"uniref.a3m": alignments, "bfd.mgnify30.metaeuk30.smag30.a3m": queries, "pdb70.m8": []},
        )
        self.assertEqual(self.blocks("msa", "all", self.chains), {"uniref.a3m": queries, "pdb70.m8": []})

    def test_pairs_have_a_row_for_each_species(self):
        first, second, third = self.chains
        blocks = self.blocks("pair", "pairgreedy-env", [*self.chains, first])["pair.a3m"]
        self.assertEqual(
            blocks[1], f">102\n{second}\n>c1s1/1-39\n-{second[1:]}\n>c1s2/1-38\n--{second[2:]}\n"
        )
        self.assertEqual(blocks[2], f">103\n{third}\n>c2s1/1-39\n-{third[1:]}\n>none\n{'-' * 40}\n")
        self.assertEqual(blocks[3], blocks[0].replace(">101", ">104"))
        complete = self.blocks("pair", "paircomplete", self.chains)["pair.a3m"]
        self.assertEqual([block.count(">") for block in complete], [2, 2, 2])

    def test_finished_tickets_share_max_answer(self):
        self.server = self.serve("-db DB -max_answer 120", "small")
        tickets = []
        for chain in self.chains:
            self.assertEqual(len(self.blocks("msa", "all", [chain])["uniref.a3m"][0]), 46)
            tickets.append(self.submit("msa", "all", [chain])["id"])
        self.assertEqual([self.server.get(f"/ticket/{each}")[0] for each in tickets], [404, 200, 200])

    def test_errors_name_their_cause(self):
        for request, cause in (
            (("msa", "pairgreedy", self.chains), "the mode cannot be"),
            (("msa", "env", []), "no sequences"),
            (("msa", "env", [":".join(self.chains)]), "':'"),
            (("pair", "pairgreedy", ["MKV"] * 1001), "at most 1000"),
        ):
            reply = self.submit(*request)
            self.assertEqual(reply["status"], "ERROR")
            self.assertIn(cause, reply["error"])
        self.assertEqual(self.server.get("/result/download/../DB.index.h5")[0], 404)


if __name__ == "__main__":
    unittest.main()
