// Output formats, and the flags of BLAST+ that pipelines pass.
#include <nlohmann/json.hpp>
#include <set>

#include "tests/end_to_end/program.hpp"
#include "tests/support/coding_dna.hpp"

namespace shardblast::testing {
namespace {

using ::testing::AllOf;
using ::testing::Contains;
using ::testing::ContainsRegex;
using ::testing::EndsWith;
using ::testing::HasSubstr;
using ::testing::StartsWith;

class Formats : public ProgramTest {
 protected:
  void SetUp() override {
    for (const char* name : {"titled_queries.fa", "titled_subjects.fa", "planted_queries.fa",
                             "planted_subjects.fa", "frameshift.fa", "masked_protein.fa", "masked_dna.fa"})
      folder.write(name, read_file(data_file(name)));
    output_of("makedb -in titled_subjects.fa -dbtype prot -out P");
    output_of("makedb -in planted_subjects.fa -dbtype nucl -out N -chunk_letters 1000");
  }

  /// Searches one sequence against itself, under this title.
  std::string self_hit(const std::string& title, const std::string& outfmt) const {
    folder.write("self.fa", to_fasta({{title, read_fasta(folder / "planted_queries.fa").back().letters}}));
    output_of("makedb -in self.fa -dbtype nucl -out self");
    return output_of("blastn -query self.fa -db self -outfmt '" + outfmt + "'");
  }
};

struct StoredReport {
  std::string name;
  std::string command;
  std::string text;
  friend std::ostream& operator<<(std::ostream& out, const StoredReport& report) {
    return out << report.command;
  }
};

std::vector<StoredReport> stored_reports() {
  std::vector<StoredReport> reports;
  std::istringstream stream(read_file(data_file("reports.txt")));
  for (std::string line; std::getline(stream, line);) {
    if (line.starts_with("$ ")) {
      const std::size_t name_end = line.find(' ', 2);
      reports.push_back({line.substr(2, name_end - 2), line.substr(name_end + 1), ""});
    } else {
      if (const std::size_t at = line.find(" 2.12.0+"); at != std::string::npos)
        line.replace(at, std::size("2.12.0+"), " 2.17.0+");  // the release that gave the stored reports
      reports.back().text += line + "\n";
    }
  }
  return reports;
}

/// Without the differences that docs/output.md lists.
std::string comparable(std::string text) {
  constexpr std::string_view kVersion = " [shardblast ";
  for (std::size_t at = text.find(kVersion); at != std::string::npos; at = text.find(kVersion, at))
    text.erase(at, text.find(']', at) + 1 - at);
  if (text.starts_with('{')) text = nlohmann::json::parse(text, nullptr).dump(1);
  std::string kept;
  std::istringstream stream(text);
  for (std::string line; std::getline(stream, line);) {
    const bool has_ungapped_constants = line.ends_with("0.792     4.96 ");
    const bool names_schaffer = line.find("Alejandro A. Sch") != std::string::npos;
    const bool has_no_hits = line == "@SQ\tSN:Query_2\tLN:50" || line == "@SQ\tSN:BL_ORD_ID:2\tLN:100";
    if (has_ungapped_constants || names_schaffer || has_no_hits || line.starts_with("@PG")) continue;
    if (line.ends_with(".0,")) line.erase(line.size() - 3, 2);  // 10.0 and 10 are the same in JSON
    // A Seq-align's reals have 15 digits, of which the last can differ.
    for (const std::string_view real : {"value real {", "\"real\":"}) {
      if (const std::size_t at = line.find(real); at != std::string::npos)
        line.resize(std::min(line.size(), at + real.size() + 10));
    }
    kept.append(line).push_back('\n');
  }
  return kept;
}

// NOLINTNEXTLINE(misc-multiple-inheritance)
class BlastReports : public Formats, public ::testing::WithParamInterface<StoredReport> {};

TEST_P(BlastReports, Match) {
  ASSERT_NE(GetParam().text, "");
  output_of("makedb -in frameshift.fa -dbtype nucl -out F");
  EXPECT_EQ(comparable(output_of(GetParam().command)), comparable(GetParam().text));
}

INSTANTIATE_TEST_SUITE_P(Stored, BlastReports, ::testing::ValuesIn(stored_reports()),
                         [](const auto& report) { return report.param.name; });

TEST_F(Formats, RanksAndBatchesChangeNoByte) {
  output_of("makedb -in titled_subjects.fa -dbtype prot -out P -chunk_letters 1");
  for (const std::string format : {"0", "1", "5", "11", "15"}) {
    const std::string search = "blastp -query titled_queries.fa -db P -outfmt " + format;
    EXPECT_EQ(output_of(search + " -batch_letters 1", 3), output_of(search));
  }
}

// BLAST+ cannot be the reference here: see docs/output.md.
TEST_F(Formats, MasksShowAlikeInEveryFrameAndOnEveryRank) {
  const std::string gene = lines_of(read_file(folder / "masked_dna.fa")).at(1);
  std::string other(gene.rbegin(), gene.rend());
  for (char& base : other) base = std::string_view("TGCAtgca").at(std::string_view("ACGTacgt").find(base));
  std::vector<Record> queries;
  for (const std::string& strand : {gene, other}) {
    for (const char* pad : {"GC", "GCC", "GCCG"}) queries.push_back({"", pad + strand + pad});
  }
  folder.write("frames.fa", to_fasta(queries));
  const std::string search = "blastx -query frames.fa -db P -lcase_masking -outfmt 15";
  for (const std::string range : {"", " -query_loc 2-154"}) {
    const std::string report = output_of(search + range);
    const auto json = nlohmann::json::parse(report);
    std::set<int> frames;
    for (const auto& query : json.at("BlastOutput2")) {
      const auto& hsp = query.at("/report/results/search/hits/0/hsps/0"_json_pointer);
      frames.insert(hsp.at("query_frame").get<int>());
      EXPECT_THAT(hsp.at("qseq").get<std::string>(), ContainsRegex("QGrvvsDKM[-A-Z]+AIk{7}ERF")) << range;
    }
    EXPECT_EQ(frames.size(), 6);
    EXPECT_EQ(output_of(search + range + " -query_groups 2 -batch_letters 200", 2), report);
  }
}

TEST_F(Formats, TablesShowNoMasks) {
  EXPECT_THAT(output_of("blastx -query masked_dna.fa -db P -lcase_masking -outfmt '6 qseq'"),
              ContainsRegex("QGRVVSDKM[-A-Z]+AIK{7}ERF"));
}

TEST_F(Formats, NoQueriesGiveAWholeDocument) {
  EXPECT_THAT(output_of("blastp -db P -outfmt 5"),
              AllOf(StartsWith("<?xml"), EndsWith("</BlastOutput>\n\n")));
  EXPECT_EQ(nlohmann::json::parse(output_of("blastp -db P -outfmt 15")).at("BlastOutput2"),
            nlohmann::json::array());
}

TEST_F(Formats, TitlesAddNoColumns) {
  EXPECT_EQ(self_hit("a\tb\vc", "6 stitle qlen"), "a   b c\t70\n");
  EXPECT_EQ(self_hit("a,b \"c\"", "10 qseqid stitle qlen"), "\"a,b\",\"a,b \"\"c\"\"\",70\n");
  EXPECT_EQ(self_hit("\"a", "10 qseqid qlen"), "\"\"\"a\",70\n");
  EXPECT_EQ(self_hit("a|b,c", "6 delim=| sseqid qlen"), "\"a|b,c\"|70\n");
}

TEST_F(Formats, TitlesOfAnyBytesGiveValidXmlAndJson) {
  const std::string title = "é <a> & \"b\\\x1B\xFF\uFFFF";
  EXPECT_THAT(self_hit(title, "16"), HasSubstr("<title>é &lt;a&gt; &amp; &quot;b\\ \uFFFD\uFFFD</title>"));
  EXPECT_THAT(self_hit(title, "5"), HasSubstr("<Hit_def>é &lt;a&gt; &amp; &quot;b\\ \uFFFD\uFFFD</Hit_def>"));
  const auto json = nlohmann::json::parse(self_hit(title, "15"));
  EXPECT_EQ(json.at("/BlastOutput2/0/report/results/search/query_title"_json_pointer),
            "é <a> & \"b\\ \uFFFD\uFFFF");
}

TEST_F(Formats, SamTakesPipedQueries) {
  EXPECT_EQ(output_of("blastn -db N -outfmt 17 < planted_queries.fa", 2),
            output_of("blastn -db N -outfmt 17 -query planted_queries.fa"));
  EXPECT_THAT(lines_of(output_of("blastn -db N -outfmt '17 SR' < planted_queries.fa")),
              Contains(StartsWith("Query_3\t0\tBL_ORD_ID:0\t119\t")));
}

TEST_F(Formats, AnswersComeWhileThePipeIsOpen) {
  folder.write("feed.sh", R"sh(: >hits
{ cat planted_queries.fa; for _ in $(seq 600); do [ -s hits ] && break; sleep 0.1; done; cut -f1 hits | uniq >early; } |
  "$1" blastn -db N -outfmt 6 >>hits)sh");
  EXPECT_EQ(run_file("/bin/sh", fmt::format("feed.sh '{}'", program_path().string())).status, 0);
  EXPECT_EQ(read_file(folder / "early"), "read1\n");
  EXPECT_EQ(read_file(folder / "hits"), output_of("blastn -query planted_queries.fa -db N -outfmt 6"));
}

TEST_F(Formats, SubjectsNeedNoTmpdir) {
  const std::string search = "blastn -query planted_queries.fa -subject planted_subjects.fa -outfmt 6";
  EXPECT_THAT(
      run_file("/usr/bin/env", fmt::format("TMPDIR=/absent '{}' {}", program_path().string(), search)).out,
      StartsWith("read1\tplus\t"));
}

TEST_F(Formats, ArchivesGiveTheBytesOfTheSearch) {
  output_of("makedb -in planted_subjects.fa -dbtype nucl -parse_seqids -out parsed");
  for (const std::string search :
       {"blastn -query planted_queries.fa -db parsed -parse_deflines -query_loc 3-150",
        "blastn -query planted_queries.fa -subject planted_subjects.fa -ungapped -subject_loc 5-1100",
        "blastp -query titled_queries.fa -db P -matrix PAM70 -dbsize 100000",
        "blastx -query masked_dna.fa -db P -lcase_masking",
        "tblastx -query frameshift.fa -subject frameshift.fa"}) {
    output_of(search + " -outfmt '11 qcovs' -out archive");
    for (const std::string format : {" -outfmt 0", " -outfmt 16", " -outfmt '7 std qlen qcovs gaps btop'"})
      EXPECT_EQ(output_of("format -archive archive" + format), output_of(search + format))
          << search << format;
  }
}

TEST_F(Formats, BlastsArchiveIsRead) {
  folder.write("archive", read_file(data_file("archive.txt")));
  for (const std::string format : {"1", "5", "17"}) {
    EXPECT_EQ(output_of("format -archive - <archive -outfmt " + format),
              output_of("blastn -query planted_queries.fa -db N -outfmt " + format));
  }
  EXPECT_EQ(output_of("format -archive archive -max_target_seqs 1 -outfmt '10 qseqid sseqid'"),
            "read1,plus\nread3,plus\n");
}

TEST_F(Formats, BadArchivesAreNamed) {
  const std::string good = output_of("blastn -query planted_queries.fa -db N -outfmt 11");
  const auto edited = [&](std::string_view from, std::string_view to) {
    return std::string(good).replace(good.find(from), from.size(), to);
  };
  const std::vector<std::pair<std::string, std::string>> cases{
      {">a\nACGT\n", "does not start with 'Blast4-archive"},
      {good.substr(0, good.size() / 2), "truncated"},
      {std::string("Blast4-archive ::= ").append(100'000, '{'), "too deeply"},
      {edited("program", "programme"), "'program' is missing"},
      {edited("lens {", "lens { 9999,"), "cannot be used"},
      {edited("tag id 0", "tag id 9"), "not in the database"},
      {edited("searched: ", "searched: 1"), "has changed"}};
  for (const auto& [text, cause] : cases) {
    folder.write("bad", text);
    const Outcome outcome = run("format -archive bad -out result");
    EXPECT_THAT(outcome.status, ::testing::AnyOf(1, 2));
    EXPECT_THAT(outcome.err, HasSubstr(cause));
    EXPECT_FALSE(fs::exists(folder / "result"));
  }
}

TEST_F(Formats, EachQueryGetsAFile) {
  const std::string search = "blastn -query planted_queries.fa -db N -outfmt ";
  output_of(search + "13 -out 'a\"b.json' -checkpoint saved");
  const auto list = nlohmann::json::parse(read_file(folder / "a\"b.json")).at("BlastJSON");
  const auto whole = nlohmann::json::parse(output_of(search + "15")).at("BlastOutput2");
  ASSERT_EQ(list.size(), 3);
  for (std::size_t at = 0; at < list.size(); ++at) {
    const std::string name = list.at(at).at("File");
    EXPECT_EQ(nlohmann::json::parse(read_file(folder / name)).at("BlastOutput2"), whole.at(at));
  }
  output_of(search + "14 -out 'a&b'");
  EXPECT_THAT(read_file(folder / "a&b"), HasSubstr("<xi:include href=\"a%26b_3.xml\"/>\n</BlastXML2>"));
  EXPECT_THAT(read_file(folder / "a&b_2.xml"), AllOf(StartsWith("<?xml"), HasSubstr("<query-title>read2<")));
  EXPECT_THAT(run(search + "14").err, HasSubstr("needs -out"));
}

TEST_F(Formats, TaxaAreShown) {
  folder.write("names.dmp", "562\t|\tEscherichia coli\t|\t\t|\tscientific name\t|\n");
  output_of("makedb -in planted_subjects.fa -dbtype nucl -parse_seqids -taxid 562 -out taxa");
  const std::string search = "blastn -query planted_queries.fa -db taxa -outfmt ";
  EXPECT_THAT(output_of(search + "16"), ContainsRegex("<taxid>562</taxid>\n +<sciname>Escherichia coli<"));
  EXPECT_THAT(output_of(search + "18"),
              ContainsRegex(" Escherichia coli +\n plus +with two gaps +303 +9e-87 +\n both "));
}

TEST_F(Formats, DeflinesAreParsedIfAsked) {
  folder.write(
      "gi.fa",
      to_fasta({{"gi|12|gb|KX900002.1| a title", read_fasta(folder / "planted_queries.fa").back().letters}}));
  const std::string search = "blastn -query gi.fa -subject gi.fa -parse_deflines ";
  EXPECT_EQ(output_of(search + "-outfmt '10 qseqid qgi qacc qaccver sacc sgi'"),
            "gi|12|gb|KX900002.1|,12,KX900002,KX900002.1,KX900002,12\n");
  EXPECT_THAT(output_of(search + "-outfmt 5"), ContainsRegex("query-ID>KX900002.1<.*\n.*query-def>a title<"));
  EXPECT_THAT(output_of(search),
              AllOf(HasSubstr("Query= KX900002.1 a title\n"), HasSubstr("\n>KX900002.1 a title\n")));
  EXPECT_THAT(output_of(search + "-show_gis"), HasSubstr("\n>gi|12|gb|KX900002.1| a title\n"));
}

TEST_F(Formats, TitlesStayTextInWebPages) {
  folder.write("<i>.fa",
               to_fasta({{"<i>\" <i>&", read_fasta(folder / "planted_queries.fa").back().letters}}));
  const std::string search = "blastn -query '<i>.fa' -subject '<i>.fa' -parse_deflines -html -outfmt ";
  const std::string page = output_of(search + "0");
  EXPECT_THAT(
      page, AllOf(StartsWith("<HTML>"), HasSubstr("<a href=#%3Ci%3E%22>130</a>"),
                  HasSubstr(">&lt;i&gt;\"<a name=%3Ci%3E%22></a> &lt;i&gt;&amp;\n"), EndsWith("</HTML>\n")));
  EXPECT_THAT(page + output_of(search + "1"), ::testing::Not(HasSubstr("<i>")));
}

TEST_F(Formats, HeadedCsvNamesItsColumnsOnce) {
  const std::string search = "blastp -query titled_queries.fa -db P -batch_letters 1 -outfmt ";
  EXPECT_EQ(output_of(search + "20"),
            "qaccver,saccver,pident,length,mismatch,gapopen,qstart,qend,sstart,send,evalue,bitscore\n" +
                output_of(search + "10"));
  EXPECT_THAT(output_of(search + "'20 delim=; score qlen'"), StartsWith("score;qlen\n"));
}

TEST_F(Formats, ATranslatedSubjectHasAStrand) {
  RandomGenes random(1);
  const std::string protein = random.protein(60);
  const std::string gene = random.gene(protein);
  folder.write("protein.fa", to_fasta({{"p", protein}}));
  folder.write("genes.fa", to_fasta({{"reverse", other_strand(gene)}, {"forward", gene}}));
  const std::string columns = " -evalue 1e-20 -max_hsps 1 -outfmt '10 sseqid sstrand'";
  EXPECT_EQ(output_of("tblastn -query protein.fa -subject genes.fa" + columns),
            "forward,plus\nreverse,minus\n");
  EXPECT_THAT(output_of("tblastx -query genes.fa -subject genes.fa -strand plus" + columns),
              HasSubstr("forward,plus\nreverse,minus\n"));
  EXPECT_EQ(output_of("blastx -query genes.fa -subject protein.fa" + columns), "p,N/A\np,N/A\n");
}

TEST_F(Formats, Pam250HasTheNewerDefaultGapCosts) {
  EXPECT_THAT(output_of("blastp -query titled_queries.fa -db P -matrix PAM250"),
              HasSubstr("Existence: 15, Extension: 2"));
}

TEST_F(Formats, TuningFlagsAndUnknownColumnsAreToldOnceAndChangeNothing) {
  const std::string search = "blastp -query titled_queries.fa -db P -outfmt '6 std";
  const Outcome tuned = run(search + " evlaue' -mt_mode 1 -sorthits 0", 2);
  EXPECT_EQ(tuned.status, 0);
  EXPECT_EQ(tuned.out, output_of(search + "'"));
  for (const char* note : {"no column 'evlaue'", "-mt_mode has no"}) {
    EXPECT_THAT(tuned.err, HasSubstr(note));
    EXPECT_EQ(tuned.err.find(note), tuned.err.rfind(note));
  }
}

}  // namespace
}  // namespace shardblast::testing
