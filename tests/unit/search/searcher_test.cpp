#include "shardblast/searcher.hpp"

#include <sched.h>

#include <future>

#include "database/hdf5/writer.hpp"
#include "tests/support/coding_dna.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/files.hpp"
#include "tests/support/protein_families.hpp"

namespace shardblast::testing {
namespace {

using ::testing::HasSubstr;

std::string table_of(Searcher& searcher, const Queries& queries, const SearchOptions& options = {},
                     const std::string& outfmt = "6") {
  StringWriter writer;
  searcher.search(queries, options, {.outfmt = outfmt}, writer);
  return writer.text();
}

class Searches : public ::testing::Test {
 protected:
  void SetUp() override {
    build_database(
        {.inputs = {folder.write("subjects.fa", to_fasta(families.subjects))}, .database = folder / "DB"});
  }

  [[nodiscard]] Searcher open(RunOptions run = {}) const {
    run.device = Device::kCpu;
    return Searcher({folder / "DB"}, run);
  }
  [[nodiscard]] std::string plain_table() const {
    Searcher searcher = open({.num_threads = 1});
    std::string table = table_of(searcher, queries);
    EXPECT_THAT(table, ::testing::AllOf(HasSubstr("q0\tq0_"), HasSubstr("q7\tq7_")));
    return table;
  }

  Scratch folder;
  Families families = make_families(1, std::vector<std::size_t>(8, 5));
  std::string text = to_fasta(families.queries);
  Queries queries = Queries::from_text(text);
};

TEST_F(Searches, TakeQueriesFromFilesOrMemoryAndLoadTheDatabaseOnce) {
  Searcher searcher = open();
  StringWriter from_file;
  const RunRecord first = searcher.search({folder.write("q.fa", text)}, {}, {.outfmt = "6"}, from_file);
  StringWriter from_memory;
  const RunRecord second = searcher.search(queries, {}, {.outfmt = "6"}, from_memory);
  EXPECT_EQ(from_file.text(), plain_table());
  EXPECT_EQ(from_memory.text(), from_file.text());
  EXPECT_GT(first.ranks.at(0).loaded_bytes, 0);
  EXPECT_EQ(second.ranks.at(0).loaded_bytes, 0);
}

TEST_F(Searches, AreOfAnyProgramThatSuitsTheDatabase) {
  RandomGenes random(1);
  const std::string protein = random.protein(100);
  const std::string gene = random.gene(protein);
  Searcher searcher({.name = folder.write("genes.fa", to_fasta({{"gene", gene}})),
                     .molecule = Molecule::kNucleotide,
                     .is_file = true});
  const auto found = [&](Program program, const std::string& letters) {
    return table_of(searcher, Queries::from_text(letters), {.program = program, .max_hsps = 1},
                    "6 sseqid pident");
  };
  for (int round = 0; round < 2; ++round) {
    EXPECT_EQ(found(Program::kBlastn, gene), "gene\t100.000\n");
    EXPECT_EQ(found(Program::kTblastn, protein), "gene\t100.000\n");
    EXPECT_EQ(found(Program::kTblastx, gene), "gene\t100.000\n");
    EXPECT_THAT([&] { found(Program::kBlastp, protein); }, fails_with(Fault::kDatabase));
  }
}

TEST_F(Searches, HaveFiltersOfTheirOwn) {
  Searcher searcher = open();
  const SearchOptions filtered{.evalue = 1e-3, .filter = RecordFilter{.seqids = {"q3_2"}}};
  EXPECT_THAT(lines_of(table_of(searcher, queries, filtered, "6 qseqid sseqid")),
              ::testing::AllOf(::testing::Not(::testing::IsEmpty()), ::testing::Each("q3\tq3_2")));
  EXPECT_EQ(table_of(searcher, queries), plain_table());
}

TEST_F(Searches, ThatFailLeaveTheSearcherUsable) {
  struct FullDisk final : Writer {
    void write(std::string_view more) override {
      if (!more.empty()) throw Error(Fault::kOutput, "full");
    }
  };
  const std::string expected = plain_table();
  Searcher searcher = open({.num_threads = 2, .batch_letters = 1, .overlap = true});
  const auto expect_failure = [&](const std::function<void()>& search, Fault fault, const char* cause) {
    EXPECT_THAT(search, fails_with(fault, cause));
    EXPECT_EQ(table_of(searcher, queries), expected) << cause;
  };
  expect_failure([&] { table_of(searcher, queries, {.query_loc = Range{20, 5}}); }, Fault::kInput,
                 "-query_loc");
  expect_failure([&] { table_of(searcher, Queries::from_text(text + ">bad\nAC>D\n")); }, Fault::kInput,
                 "line 18");
  FullDisk disk;
  expect_failure([&] { searcher.search(queries, {}, {.outfmt = "6"}, disk); }, Fault::kOutput, "full");
  expect_failure(
      [&] { searcher.search(queries, {}, [](const QueryResult&) { throw Error(Fault::kOutput, "no"); }); },
      Fault::kOutput, "no");
}

TEST_F(Searches, ReportProgressAndCanBeCancelled) {
  const std::string expected = plain_table();
  Searcher searcher = open({.batch_letters = 1});
  std::stop_source source;
  const Control control{.on_progress =
                            [&](const SearchProgress& now) {
                              if (now.share > 0.5) source.request_stop();
                            },
                        .cancel = source.get_token()};
  StringWriter writer;
  EXPECT_TRUE(searcher.search(queries, {}, {.outfmt = "6"}, writer, control).stopped);
  EXPECT_THAT(writer.text(), ::testing::AllOf(HasSubstr("q1\t"), ::testing::Not(HasSubstr("q7\t"))));
  EXPECT_THAT(expected, ::testing::StartsWith(writer.text()));
  EXPECT_EQ(table_of(searcher, queries), expected);
}

TEST_F(Searches, AlignBesideTheNextScanWithoutAGpu) {
  for (const std::uint32_t threads : {1, 3}) {
    Searcher searcher = open({.num_threads = threads, .batch_letters = 100, .overlap = true});
    EXPECT_EQ(table_of(searcher, queries), plain_table());
  }
}

TEST_F(Searches, MayComeFromSeveralThreadsAndSearchers) {
  Searcher shared = open({.num_threads = 2});
  Searcher own = open({.num_threads = 1});
  const auto start = [&](Searcher& searcher) {
    return std::async(std::launch::async, [&] { return table_of(searcher, queries); });
  };
  std::array tables{start(shared), start(shared), start(own)};
  for (std::future<std::string>& table : tables) EXPECT_EQ(table.get(), plain_table());
}

TEST_F(Searches, LeaveTheCallersCoresAsTheyWere) {
  const auto cores = [] {
    cpu_set_t set;
    EXPECT_EQ(::sched_getaffinity(0, sizeof set, &set), 0);
    return CPU_COUNT(&set);
  };
  const int before = cores();
  for (const int threads : {1, 3}) {
    Searcher searcher({folder / "DB"}, {.num_threads = threads});
    EXPECT_EQ(searcher.search(queries, {}, [](const QueryResult&) {}).ranks.at(0).threads,
              std::min(threads, before));
  }
  EXPECT_EQ(cores(), before);
}

}  // namespace
}  // namespace shardblast::testing
