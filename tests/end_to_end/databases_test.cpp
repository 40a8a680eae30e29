// Several databases as one, and dbcmd. Expected texts are blastdbcmd 2.12's.
#include "support/scoped_variable.hpp"
#include "tests/end_to_end/program.hpp"

namespace shardblast::testing {
namespace {

using ::testing::ContainsRegex;
using ::testing::HasSubstr;

class Databases : public ProgramTest {
 protected:
  void SetUp() override {
    folder.write("n.fa", ">n1 first\nACGTRYNNACGGGT\n>NC_000913.3 coli\1gi|7|gb|U00096.3| the same\nACGT\n");
    folder.write("map", "NC_000913 562\nU00096.3 511145\n");
    output_of(
        "makedb -in n.fa -dbtype nucl -out N -parse_seqids -taxid_map map -title 'Some DNA' -chunk_letters "
        "5");
  }

  /// Makes the databases whole, and A and B of its halves.
  void split_in_two(const std::string& file, const std::string& dbtype) const {
    const std::vector<Record> records = read_fasta(data_file(file));
    folder.write("whole", to_fasta(records));
    folder.write("A", to_fasta({records.begin(), records.begin() + 2}));
    folder.write("B", to_fasta({records.begin() + 2, records.end()}));
    for (const char* name : {"whole", "A", "B"})
      output_of(fmt::format("makedb -in {} -dbtype {} -chunk_letters 777", name, dbtype));
  }

  void expect_error(const std::string& arguments, int status, const std::string& message) const {
    const auto before = folder.contents();
    const Outcome outcome = run(arguments);
    EXPECT_EQ(outcome.status, status) << arguments;
    EXPECT_THAT(outcome.err, HasSubstr(message));
    EXPECT_EQ(folder.contents(), before);
  }
};

TEST_F(Databases, SeveralAreSearchedAsOne) {
  for (const auto& [program, dbtype, prefix] :
       {std::tuple("blastp", "prot", ""), {"blastn", "nucl", "dna_"}}) {
    split_in_two(prefix + std::string("subjects.fa"), dbtype);
    const std::string search =
        fmt::format("{} -outfmt 6 -query '{}/{}queries.fa' -db ", program, data_file("").string(), prefix);
    const std::string expected = output_of(search + "whole");
    EXPECT_NE(expected, "");
    EXPECT_EQ(output_of(search + "'A B'"), expected);
    EXPECT_EQ(output_of(search + "'B A ./B'", 2), expected);
    EXPECT_EQ(output_of("dbcmd -db 'A B' -entry all"), output_of("dbcmd -db whole -entry all"));
    EXPECT_THAT(output_of("verify -db 'A B'"), HasSubstr("ok"));
  }
}

TEST_F(Databases, MustBeOfOneKind) {
  use_stored_proteins();
  expect_error("dbinfo -db 'N DB'", 2, "cannot be used together");
  expect_error("dbinfo -db 'N absent'", 2, "No alias or index file found for nucleotide database [absent]");
}

TEST_F(Databases, AreFoundThroughBlastdb) {
  const Scratch elsewhere;
  output_of(fmt::format("makedb -in n.fa -dbtype nucl -title far -out '{}'", (elsewhere / "far").string()));
  output_of(fmt::format("makedb -in n.fa -dbtype nucl -title hidden -out '{}'", (elsewhere / "N").string()));
  const ScopedVariable blastdb("BLASTDB", "absent:" + elsewhere.path().string());
  EXPECT_THAT(output_of("dbinfo -db 'far N'"), HasSubstr("title: far; Some DNA\n"));
}

TEST_F(Databases, MakedbTakesTheFlagsOfPipelines) {
  const Outcome outcome =
      run("makedb -in n.fa -dbtype nucl -hash_index -logfile log -blastdb_version 5 -input_type fasta "
          "-max_file_sz 1GB");
  EXPECT_EQ(outcome.status, 0);
  EXPECT_EQ(outcome.err, "");
  EXPECT_THAT(read_file(folder / "log"), HasSubstr("2 sequences"));
  expect_error("makedb -in n.fa -dbtype nucl -logfile n.fa", 1, "is an input");
  expect_error("makedb -in n.fa -dbtype nucl -taxid_map n.fa", 1, "n.fa, line 1");
}

TEST_F(Databases, DbcmdDescribesThem) {
  EXPECT_THAT(output_of("dbcmd -db N -info"),
              ContainsRegex("^Database: Some DNA\n\t2 sequences; 18 total bases\n\nDate: [A-Z][a-z]+ [0-9]+, "
                            "[0-9]+  [0-9:]+ [AP]M\tLongest sequence: 14 bases\n"));
  EXPECT_EQ(output_of("dbcmd -list . -recursive -list_outfmt '%f;%t;%p;%n;%l'"),
            "./N;Some DNA;Nucleotide;2;18\n");
  EXPECT_EQ(output_of("dbcmd -list . -dbtype prot"), "");
}

TEST_F(Databases, DbcmdPrintsEntries) {
  EXPECT_EQ(output_of("dbcmd -db N -entry 7,n1 -line_length 10"),
            ">NC_000913.3 coli >U00096.3 the same\nACGT\n>n1 first\nACGTRYNNAC\nGGGT\n");
  EXPECT_EQ(output_of("dbcmd -db N -entry n1 -range 2-8 -strand minus"), ">n1:c8-2 first\nNNRYACG\n");
  folder.write("batch", "n1 2-5 minus\r\nlcl|n1 12-\n");
  EXPECT_EQ(output_of("dbcmd -db N -entry_batch batch -outfmt %s"), "YACG\nGGT\n");
  EXPECT_EQ(output_of("dbcmd -db N -entry u00096 -target_only -outfmt '%a %i %g %T %l %t'"),
            "U00096.3 gb|U00096.3| 7 511145 4 the same\n");
  expect_error("dbcmd -db N -entry n1,absent", 1, "Entry not found: absent");
  expect_error("dbcmd -db N -entry n1 -range 15-20 -out x", 1, "past the end");
  expect_error("dbcmd -db N -entry n1 -dbtype prot", 2, "the other -dbtype");
  expect_error("dbcmd -db N -entry n1 -out N.index.h5", 1, "is an input");
}

}  // namespace
}  // namespace shardblast::testing
