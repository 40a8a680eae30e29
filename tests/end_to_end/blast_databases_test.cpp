// BLAST+'s own format: read in place, and written by makeblastdb and aliastool.
#include "support/text.hpp"
#include "tests/end_to_end/program.hpp"

namespace shardblast::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

class BlastDatabases : public ProgramTest {
 protected:
  void SetUp() override {
    for (const char* name : {"queries.fa", "subjects.fa", "dna_queries.fa", "dna_subjects.fa"})
      folder.write(name, read_file(data_file(name)));
    folder.write(
        "n.fa",
        ">Chr1 caf\xc3\xa9\nACGTRYNNACGGGT\n>gi|5|ref|NC_000913.3| coli\1gi|7|gb|U00096.3| the same\nACGT\n"
        ">gnl|mine|third\nTTGCA\n");
    folder.write("map", "Chr1 9606\nNC_000913.3 562\nU00096.3 511145\ngnl|mine|third 562\n");
  }

  /// Of the installed BLAST+'s program.
  std::string blasts(const std::string& program, const std::string& arguments) const {
    const Outcome outcome = run_file(program, arguments);
    EXPECT_EQ(outcome.status, 0) << program << ' ' << arguments << '\n' << outcome.err;
    return outcome.out;
  }
  bool has_blast() const { return run_file("makeblastdb", "-version").status == 0; }

  std::vector<std::string> accessions(const std::string& flags) const {
    return lines_of(output_of("dbcmd -outfmt %a " + flags));
  }

  const std::string make_n = " -in n.fa -dbtype nucl -parse_seqids -taxid_map map -title N -out ";
  const std::string everything = " -entry all -outfmt '%o %a %g %T %l %t %s'";
};

TEST_F(BlastDatabases, GiveTheBytesOfOurOwnFormat) {
  for (const auto& [program, dbtype, prefix] :
       {std::tuple("blastp", "prot", ""), {"blastn", "nucl", "dna_"}}) {
    const std::string input = fmt::format(" -in {}subjects.fa -dbtype {} -title T -out ", prefix, dbtype);
    output_of(fmt::format("makedb{}ours", input));
    output_of(fmt::format("makeblastdb{}five", input));
    output_of(fmt::format("makeblastdb{}four -blastdb_version 4 -max_file_sz 2KB", input));
    EXPECT_TRUE(fs::exists(folder / fmt::format("four.01.{}in", *dbtype)));
    const std::string search = fmt::format("{} -query {}queries.fa -db ", program, prefix);
    const std::string expected = output_of(search + "ours");
    EXPECT_THAT(expected, HasSubstr("Score ="));
    EXPECT_EQ(output_of(search + "five"), expected);
    EXPECT_EQ(output_of(search + "four", 3), expected);
  }
}

TEST_F(BlastDatabases, AreReadAndWrittenAsBlastDoes) {
  if (!has_blast()) GTEST_SKIP() << "BLAST+ is not installed";
  for (const char* version : {"4", "5"}) {
    blasts("makeblastdb", fmt::format("{}theirs -blastdb_version {}", make_n, version));
    output_of(fmt::format("makeblastdb{}ours -blastdb_version {}", make_n, version));
    for (const std::string& flags : {std::string(" -entry all -outfmt '%o %a %g %T %l %s'"),
                                     std::string(" -entry U00096.3,7,'gnl|mine|third'")}) {
      const std::string expected = blasts("blastdbcmd", "-db theirs" + flags);
      EXPECT_EQ(output_of("dbcmd -db theirs" + flags), expected);
      EXPECT_EQ(blasts("blastdbcmd", "-db ours" + flags), expected);
    }
  }
  EXPECT_EQ(blasts("blastdbcmd", "-db ours -taxids 9606 -outfmt %a"), "Chr1\n");
}

TEST_F(BlastDatabases, LookUpsTakeAnyCaseAndTaxa) {
  output_of("makeblastdb" + make_n + "theirs");
  output_of("makedb" + make_n + "ours");
  for (const std::string name : {"-db theirs", "-db ours"}) {
    EXPECT_THAT(accessions(name + " -entry CHR1,u00096 -target_only"), ElementsAre("Chr1", "U00096.3"));
    EXPECT_THAT(accessions(name + " -taxids 562 -no_taxid_expansion -target_only"),
                ElementsAre("NC_000913.3", "mine:third"));
    EXPECT_EQ(output_of("dbcmd -tax_info -outfmt %T:%n " + name),
              "# of Tax IDs in Database: 3\n562:2\n9606:1\n511145:1\n");
  }
}

TEST_F(BlastDatabases, AliasFilesJoinAndRestrict) {
  output_of("makeblastdb" + make_n + "N");
  output_of("makeblastdb -in dna_subjects.fa -dbtype nucl -out D");
  output_of("aliastool -dblist 'N D' -dbtype nucl -title Both -out aliases/both");
  EXPECT_EQ(output_of("dbcmd -db aliases/both -entry all"), output_of("dbcmd -db 'D N' -entry all"));
  folder.write("ids", "Chr1\n");
  folder.write("gis", "7\n");
  output_of("aliastool -db N -dbtype nucl -seqidlist ids -out by_id");
  output_of("aliastool -db N -dbtype nucl -gilist gis -out by_gi");
  EXPECT_THAT(accessions("-db by_id -entry all"), ElementsAre("Chr1"));
  EXPECT_THAT(accessions("-db by_gi -entry all"), ElementsAre("U00096.3"));
  EXPECT_THAT(output_of("blastn -task blastn-short -query n.fa -db by_id"),
              HasSubstr("1 sequences; 14 total letters"));
  folder.write("loop.nal", "DBLIST loop\n");
  EXPECT_THAT(run("dbinfo -db loop").err, HasSubstr("loop.nal leads back to itself"));
}

TEST_F(BlastDatabases, MasksStartNoAlignment) {
  if (!has_blast()) GTEST_SKIP() << "BLAST+ is not installed";
  const std::string bases = read_fasta(data_file("genes.fa")).front().letters.substr(0, 200);
  folder.write("q.fa", to_fasta({{"q", bases}}));
  folder.write("m.fa", to_fasta({{"all", lower_case(bases)},
                                 {"half", bases.substr(0, 100) + lower_case(bases.substr(100))}}));
  blasts("convert2blastmask",
         "-in m.fa -parse_seqids -masking_algorithm repeat -masking_options default -outfmt "
         "maskinfo_asn1_bin -out masks");
  output_of("makeblastdb -in m.fa -dbtype nucl -parse_seqids -mask_data masks -out M");
  const std::string search = " -query q.fa -db M -dust no -outfmt '6 sseqid length' ";
  EXPECT_EQ(output_of("blastn" + search + "-db_soft_mask 40"), "half\t200\n");
  EXPECT_EQ(output_of("blastn" + search + "-db_hard_mask 40"), "half\t100\n");
  EXPECT_EQ(blasts("blastn", search + "-db_soft_mask 40"), "half\t200\n");
  EXPECT_EQ(output_of("dbcmd -db M -entry half -mask_sequence_with 40 -range 99-102 -outfmt %s"),
            bases.substr(98, 2) + lower_case(bases.substr(100, 2)) + '\n');
  EXPECT_THAT(run("blastn" + search + "-db_soft_mask 11").err, HasSubstr("it has 40 (repeat)"));
}

TEST_F(BlastDatabases, TaxdbGivesNames) {
  output_of("makeblastdb" + make_n + "N");
  // A mark, the count, 16 spare bytes, and then taxon 9606 with its names' place.
  folder.write("taxdb.bti", std::string("\0\0\x87\x39\0\0\0\1", 8) + std::string(16, '\0') +
                                std::string("\0\0\x25\x86\0\0\0\0", 8));
  folder.write("taxdb.btd", "Homo sapiens\thuman\tprimates\tEukaryota");
  folder.write("q.fa", ">q\nACGTRYNNACGGGT\n");
  EXPECT_EQ(output_of("dbcmd -db N -entry Chr1,third -outfmt '%S,%L,%B,%K'"),
            "Homo sapiens,human,primates,Eukaryota\nN/A,N/A,N/A,N/A\n");
  EXPECT_EQ(output_of("blastn -query q.fa -db N -task blastn-short -word_size 6 -max_hsps 1 -outfmt '6 "
                      "sscinames scomname sblastnames sskingdom'"),
            "Homo sapiens\thuman\tprimates\tEukaryota\n");
}

TEST_F(BlastDatabases, ImportKeepsAllAndYieldsToAChangedSource) {
  output_of("makeblastdb" + make_n + "N");
  const std::string expected = output_of("dbcmd -db N" + everything);
  output_of("import -db N");
  EXPECT_THAT(output_of("dbinfo -db N"), HasSubstr("N.index.h5"));
  EXPECT_EQ(output_of("dbcmd -db N" + everything), expected);
  folder.write("new.fa", ">new\nACGT\n");
  output_of("makeblastdb -in new.fa -dbtype nucl -out N");
  EXPECT_EQ(output_of("dbcmd -db N -entry all"), ">new\nACGT\n");
}

TEST_F(BlastDatabases, ThoseOfTheFormerLinkStillOpen) {
  output_of("makedb" + make_n + "N");
  const std::string expected = output_of("dbcmd -db N" + everything);
  for (const char* name : {"N.nhr", "N.nsq", "N.nin"})
    folder.write(name, "This file marks a shardblast database, which BLAST+ cannot read.\n");
  EXPECT_EQ(output_of("dbcmd -db N" + everything), expected);
}

}  // namespace
}  // namespace shardblast::testing
