// The output of a translated search does not depend on how it is run.
#include <nlohmann/json.hpp>
#include <set>

#include "tests/end_to_end/program.hpp"
#include "tests/support/coding_dna.hpp"

namespace shardblast::testing {
namespace {

struct Search {
  std::string name;
  std::string command;
  std::string subjects;  ///< makedb's flags
};

struct Layout {
  std::string name;
  int ranks;
  int chunk_letters;
  std::string flags;
};

// NOLINTNEXTLINE(misc-multiple-inheritance)
class OneTranslatedAnswer : public ProgramTest, public ::testing::WithParamInterface<Search> {
 protected:
  /// One test takes all the layouts of a device, as the plain answer costs as much as any.
  void expect_same(const std::vector<Layout>& layouts) const;

  /// The first protein and the first gene have more relatives than any list of candidates holds. The long
  /// contig has many tiles, and lies in many chunks.
  void write_sequences() const {
    RandomGenes random(5);
    const std::vector<Record> probes{{"first", random.protein(70)}, {"second", random.protein(400)}};
    std::vector<Record> contigs{{"long", random.contig(probes[1].letters, 8, 3000)}};
    std::vector<Record> proteins{probes[1]};
    for (int member = 0; member < 1100; ++member) {
      const std::string name = std::to_string(member);
      contigs.push_back(member % 4 == 1 ? Record{name, contigs.back().letters}
                                        : Record{name, random.contig(probes[0].letters, 1, 30)});
      proteins.push_back(
          {name, translate_plainly(random.gene(probes[0].letters, random.between(10, 45), 2))});
    }
    std::swap(contigs.front(), contigs[500]);
    folder.write("probes.fa", to_fasta(probes));
    folder.write("genes.fa", to_fasta({{"first", random.gene(probes[0].letters)},
                                       {"second", random.contig(probes[1].letters, 2, 3000)}}));
    folder.write("contigs.fa", to_fasta(contigs));
    folder.write("proteins.fa", to_fasta(proteins));
  }
};

std::size_t subjects_of(const std::string& query, const std::string& table) {
  std::set<std::string> subjects;
  for (const std::string& line : lines_of(table)) {
    if (line.starts_with(query + "\t")) subjects.insert(line.substr(0, line.find('\t', query.size() + 1)));
  }
  return subjects.size();
}

void OneTranslatedAnswer::expect_same(const std::vector<Layout>& layouts) const {
  const Search& search = GetParam();
  write_sequences();
  output_of(fmt::format("makedb {} -out whole -chunk_letters 1000000", search.subjects));
  const std::string command = search.command + " -outfmt '6 std score frames qseq sseq'";
  const std::string plain = output_of(command + " -db whole -device cpu -num_threads 1");
  EXPECT_EQ(subjects_of("first", plain), 500);
  EXPECT_GT(subjects_of("second", plain), 0);

  for (const Layout& layout : layouts) {
    SCOPED_TRACE(layout.name);
    output_of(fmt::format("makedb {} -out cut -chunk_letters {}", search.subjects, layout.chunk_letters));
    output_of(command + " -db cut -out hits.tsv -report run.json " + layout.flags, layout.ranks);
    EXPECT_EQ(read_file(folder / "hits.tsv"), plain);
    const auto ranks = nlohmann::json::parse(read_file(folder / "run.json")).at("ranks");
    EXPECT_EQ(std::ssize(ranks), std::max(1, layout.ranks));
    for (const auto& rank : ranks) EXPECT_GT(rank.at("survivors").at("score"), 0) << rank;
  }
}

std::vector<Search> searches() {
  const std::string proteins = "-in proteins.fa -dbtype prot";
  const std::string contigs = "-in contigs.fa -dbtype nucl";
  return {{"Blastx", "blastx -query genes.fa", proteins},
          {"BlastxFast", "blastx -query genes.fa -task blastx-fast", proteins},
          {"Tblastn", "tblastn -query probes.fa", contigs},
          {"TblastnFast", "tblastn -query probes.fa -task tblastn-fast", contigs},
          {"TblastnSoftMasks", "tblastn -query probes.fa -seg '12 3 3.1' -soft_masking true", contigs},
          {"Tblastx", "tblastx -query genes.fa", contigs}};
}

TEST_P(OneTranslatedAnswer, OnTheCpu) {
  expect_same({{"LittleMemory", 0, 1001, "-device cpu -num_threads 3 -batch_letters 1 -host_memory 64M"},
               {"ThreeRanks", 3, 4999, "-device cpu -merge mpi"}});
}

TEST_P(OneTranslatedAnswer, OnTheGpu) {
  if (const auto reason = why_no_gpu()) GTEST_SKIP() << *reason;
  expect_same({{"Gpu", 0, 4999, "-device gpu"},
               {"GpuThreeRanks", 3, 1001, "-device gpu -merge mpi -batch_letters 1"}});
}

INSTANTIATE_TEST_SUITE_P(Translated, OneTranslatedAnswer, ::testing::ValuesIn(searches()),
                         [](const auto& search) { return search.param.name; });

}  // namespace
}  // namespace shardblast::testing
