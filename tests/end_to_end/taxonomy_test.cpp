// Parsed identifiers, taxa, and the flags that search a part of a database.
#include "support/scoped_variable.hpp"
#include "tests/end_to_end/program.hpp"

namespace shardblast::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

class Taxonomy : public ProgramTest {
 protected:
  void SetUp() override {
    const std::string protein = read_fasta(data_file("queries.fa")).front().letters;
    std::vector<Record> records;
    for (const char* title : {"lcl|plain1", "sp|P12345|NAME_HUMAN man", "gi|123|ref|NP_000001.2| mouse",
                              "XP_012345.1 both\1CAA12345.1 again", "Q9XYZ1 coli", "gnl|mydb|id7 general"})
      records.push_back({title, protein.substr(0, protein.size() - 3 * records.size())});
    folder.write("query.fa", to_fasta({{"query", protein}}));
    folder.write("subjects.fa", to_fasta(records));
    folder.write("map", "P12345 9606\nNP_000001.2 10090\nXP_012345.1 9606\nCAA12345 562\nsp|Q9XYZ1| 562\n");
    dump.write("nodes.dmp",
               "1\t|\t1\t|\n2\t|\t1\t|\n562\t|\t2\t|\n9606\t|\t9605\t|\n9605\t|\t40674\t|\n"
               "10090\t|\t40674\t|\n40674\t|\t1\t|\n4751\t|\t1\t|\n");
    dump.write(
        "names.dmp",
        "562\t|\tEscherichia coli\t|\t\t|\tscientific name\t|\n9606\t|\thuman\t|\t\t|\tcommon name\t|\n"
        "9606\t|\tHomo sapiens\t|\tunique\t|\tscientific name\t|\n");
    output_of("makedb -in subjects.fa -dbtype prot -out DB -parse_seqids -taxid_map map -chunk_letters 1");
  }

  static std::string search(const std::string& columns, const std::string& flags = "") {
    return fmt::format("blastp -query query.fa -db DB -max_hsps 1 -outfmt '6 {}' {}", columns, flags);
  }
  std::vector<std::string> found(const std::string& flags, int ranks = 0) const {
    return lines_of(
        output_of(search("sallacc", fmt::format("{} -taxonomy '{}'", flags, dump.path().string())), ranks));
  }
  void expect_error(const std::string& flags, int status, const std::string& message) const {
    const Outcome outcome = run(search("sallacc", flags));
    EXPECT_EQ(outcome.status, status) << flags;
    EXPECT_THAT(outcome.err, HasSubstr(message));
  }

  Scratch dump;
};

TEST_F(Taxonomy, IdentifiersAreBlasts) {
  EXPECT_THAT(
      lines_of(output_of(search("sallseqid sacc saccver sgi salltitles"))),
      ElementsAre("plain1\tplain1\tplain1\t0\tN/A", "sp|P12345|NAME_HUMAN\tP12345\tP12345\t0\tman",
                  "gi|123|ref|NP_000001.2|\tNP_000001\tNP_000001.2\t123\tmouse",
                  "ref|XP_012345.1|;emb|CAA12345.1|\tXP_012345\tXP_012345.1\t0\tboth<>again",
                  "sp|Q9XYZ1|\tQ9XYZ1\tQ9XYZ1\t0\tcoli", "gnl|mydb|id7\tmydb:id7\tmydb:id7\t0\tgeneral"));
}

TEST_F(Taxonomy, ColumnsNameTheTaxa) {
  const std::string command = search("staxid staxids ssciname sscinames", "-max_target_seqs 4");
  EXPECT_THAT(run(command).err, HasSubstr("taxdb or names.dmp"));
  const ScopedVariable blastdb("BLASTDB", dump.path());
  EXPECT_THAT(
      lines_of(output_of(command, 2)),
      ElementsAre("N/A\t0\tN/A\tN/A", "9606\t9606\tHomo sapiens\tHomo sapiens", "10090\t10090\tN/A\tN/A",
                  "9606\t562;9606\tHomo sapiens\tEscherichia coli;Homo sapiens"));
}

TEST_F(Taxonomy, FiltersKeepHeaders) {
  folder.write("taxa", "# mammals\r\n40674\r\n");
  folder.write("ids", "plain1\nCAA12345\n123\nabsent\n");
  EXPECT_THAT(found("-taxidlist taxa"), ElementsAre("P12345", "NP_000001", "XP_012345"));
  EXPECT_THAT(found("-negative_taxidlist taxa", 3), ElementsAre("plain1", "CAA12345", "Q9XYZ1", "mydb:id7"));
  EXPECT_THAT(found("-negative_taxids 2,9605"), ElementsAre("plain1", "NP_000001", "mydb:id7"));
  EXPECT_THAT(found("-taxids 2,10090 -no_taxid_expansion"), ElementsAre("NP_000001"));
  EXPECT_THAT(found("-taxids 2 -max_target_seqs 1 -comp_based_stats 0"), ElementsAre("CAA12345"));
  EXPECT_THAT(found("-seqidlist ids", 2), ElementsAre("plain1", "NP_000001", "CAA12345"));
  EXPECT_THAT(found("-negative_seqidlist ids"), ElementsAre("P12345", "XP_012345", "Q9XYZ1", "mydb:id7"));
  EXPECT_THAT(found("-seqidlist taxa"), ElementsAre());
}

TEST_F(Taxonomy, StatisticsAreThoseOfThePart) {
  for (const auto& [program, dbtype, prefix] :
       {std::tuple("blastp", "prot", ""), {"blastn", "nucl", "dna_"}}) {
    const std::vector<Record> records = read_fasta(data_file(prefix + std::string("subjects.fa")));
    folder.write("part", to_fasta({records.begin() + 2, records.end()}));
    folder.write("rest", to_fasta({records.begin(), records.begin() + 2}));
    output_of(fmt::format("makedb -in part -dbtype {}", dbtype));
    output_of(fmt::format("makedb -in rest -dbtype {} -out all", dbtype));
    output_of(fmt::format("makedb -in part -dbtype {} -out all -append -taxid 7 -chunk_letters 500", dbtype));
    const std::string command =
        fmt::format("{} -outfmt 6 -query '{}/{}queries.fa' -db ", program, data_file("").string(), prefix);
    const std::string expected = output_of(command + "part");
    EXPECT_NE(expected, "");
    EXPECT_EQ(output_of(command + "all -taxids 7 -no_taxid_expansion", 3), expected);
  }
}

TEST_F(Taxonomy, MistakesAreNamed) {
  fs::copy(dump / "nodes.dmp", folder.path());
  expect_error("-taxids 77", 1, "descendants of taxon 77");
  expect_error("-taxids 4751", 2, "leaves none");
  expect_error("-taxids human", 1, "taxon ids, separated by commas");
  expect_error("-taxidlist map", 1, "map, line 1");
  expect_error("-taxids 2 -seqidlist map", 1, "cannot go with");
  expect_error("-seqidlist map -out map", 1, "is an input");
  output_of("makedb -in subjects.fa -dbtype prot -out DB");
  expect_error("-taxids 2", 2, "needs a database with taxon ids");
}

TEST_F(Taxonomy, ACheckpointKnowsTheListsContent) {
  folder.write("ids", "plain1\n");
  folder.write("moved", "plain1\n");
  EXPECT_THAT(found("-seqidlist ids -checkpoint saved"), ElementsAre("plain1"));
  EXPECT_THAT(found("-seqidlist moved -checkpoint saved"), ElementsAre("plain1"));
  folder.write("ids", "P12345\n");
  expect_error("-seqidlist ids -checkpoint saved", 1, "-seqidlist was");
}

TEST_F(Taxonomy, TaxaHaveChecksums) {
  output_of("makedb -in subjects.fa -dbtype prot -out DB -taxid 1684234849");  // "abcd" on disk
  for (const fs::path& file : fs::directory_iterator(folder.path())) {
    if (read_file(file).find("abcdabcd") != std::string::npos) damage(file, "abcdabcd");
  }
  expect_error("-taxids 1684234849", 2, "taxa fails its checksum");
  EXPECT_EQ(run("verify -db DB").status, 2);
}

TEST_F(Taxonomy, WithoutTheDumpIdsAreTakenAsTheyAre) {
  const Outcome outcome = run(search("sallacc", "-taxids 9606"));
  EXPECT_EQ(outcome.out, "P12345\nXP_012345\n");
  EXPECT_THAT(outcome.err, HasSubstr("sqlite3 or nodes.dmp"));
}

TEST_F(Taxonomy, RetiredIdsStandForTheirSuccessors) {
  dump.write("merged.dmp", "77\t|\t9606\t|\n78\t|\t10090\t|\n");
  EXPECT_THAT(found("-taxids 77"), ElementsAre("P12345", "XP_012345"));
  folder.write("map", "P12345 78\n");
  output_of("makedb -in subjects.fa -dbtype prot -out DB -parse_seqids -taxid_map map");
  EXPECT_THAT(found("-taxids 40674"), ElementsAre("P12345"));
}

TEST_F(Taxonomy, AStoredDatabaseOfFormat2IsFilteredByItsLeaves) {
  const std::string stored = fmt::format("-db '{}' ", data_file("format2/leaves").string());
  EXPECT_THAT(output_of("verify " + stored), HasSubstr("ok"));
  EXPECT_THAT(output_of("dbinfo " + stored), HasSubstr("format: 2\n"));
  folder.write("query.fa", output_of("dbcmd -entry shared " + stored));
  const std::string command =
      "blastp -query query.fa -outfmt '6 sacc staxid staxids' -no_taxid_expansion " + stored;
  EXPECT_EQ(output_of(command + "-taxids 562"), "shared\t543\t543;562;623\n");
  EXPECT_EQ(output_of(command + "-taxids 9606"), "own\t9606\t9606\n");
}

TEST_F(Taxonomy, SamTakesOnlyNamesThatItAllows) {
  const std::string bases = read_fasta(data_file("dna_queries.fa")).back().letters;
  folder.write("odd.fa", to_fasta({{"@x", bases}, {"fine", bases}}));
  output_of("makedb -in odd.fa -dbtype nucl -out N -parse_seqids");
  std::vector<std::string> reads;
  for (const std::string& line : lines_of(output_of("blastn -query odd.fa -db N -max_hsps 1 -outfmt 17"))) {
    if (line.find("\tAS:i:") != std::string::npos) reads.push_back(line.substr(0, line.find('\t')));
  }
  EXPECT_THAT(reads, ElementsAre("fine", "BL_ORD_ID:0", "fine", "BL_ORD_ID:0"));
}

}  // namespace
}  // namespace shardblast::testing
