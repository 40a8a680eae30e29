// -host_memory holds whatever makes a search large, and the result is that of a search without it.
#include "tests/end_to_end/program.hpp"
#include "tests/support/random_dna.hpp"

namespace shardblast::testing {
namespace {

using ::testing::HasSubstr;

class Memory : public ProgramTest {
 protected:
  /// Returns the result.
  std::string expect_same_in_least_memory(const std::string& search) const {
    output_of(search + " -device cpu -num_threads 2 -out free");
    output_of(search + " -device cpu -num_threads 2 -out tight -host_memory 64M -report run.json");
    expect_peak_within(64 << 20);
    std::string result = read_file(folder / "tight");
    EXPECT_TRUE(result == read_file(folder / "free"));
    return result;
  }

  void write_copies(const std::string& file, const std::string& gene, int copies, std::size_t changed) {
    std::vector<Record> records;
    records.reserve(copies);
    for (int copy = 0; copy < copies; ++copy)
      records.push_back({fmt::format("s{}", copy), dna.mutate(gene, changed, 0)});
    folder.write(file, to_fasta(records));
  }

  RandomDna dna{1};
};

TEST_F(Memory, CountsAlignedRowsAndText) {
  const std::string gene = dna.make(1500);
  write_copies("s.fa", gene, 400, 1);
  write_copies("q.fa", gene, 40, 1);
  EXPECT_GT(expect_same_in_least_memory("blastn -query q.fa -subject s.fa -outfmt 5").size(), 80'000'000);
}

TEST_F(Memory, CountsTheHitsOfOneQuery) {
  const std::string gene = dna.make(60);
  write_copies("s.fa", gene, 100'000, 0);
  write_copies("q.fa", gene, 1, 0);
  output_of("makedb -in s.fa -dbtype nucl -out DB");
  EXPECT_EQ(
      lines_of(expect_same_in_least_memory("blastn -query q.fa -db DB -max_target_seqs 1000000 -outfmt 6"))
          .size(),
      100'000);
}

TEST_F(Memory, CountsTheSeedsOfRepeatsInARecordThatSpansChunks) {
  const std::string unit = dna.make(171);
  for (const auto& [file, copies] : {std::pair("s.fa", 400), {"q.fa", 60}})
    folder.write(file, to_fasta({{"satellite", dna.mutate(repeat(unit, copies), 5, 0)}}));
  output_of("makedb -in s.fa -dbtype nucl -out DB -chunk_letters 5000");
  EXPECT_EQ(lines_of(expect_same_in_least_memory("blastn -query q.fa -db DB -max_hsps 1 -outfmt 6")).size(),
            1);
}

TEST_F(Memory, CountsTheAlignmentsOfScatteredRepeats) {
  const std::string unit = dna.make(150);
  for (const auto& [file, copies] : {std::pair("s.fa", 4000), {"q.fa", 40}}) {
    std::string bases;
    for (int copy = 0; copy < copies; ++copy) bases += dna.mutate(unit, 3, 1) + dna.make(copy % 7 * 60UL);
    folder.write(file, to_fasta({{"repeats", bases}}));
  }
  EXPECT_EQ(lines_of(expect_same_in_least_memory("blastn -query q.fa -subject s.fa -max_hsps 2000 -outfmt 6"))
                .size(),
            2000);
  const Outcome all = run("blastn -query q.fa -subject s.fa -device cpu -host_memory 64M -outfmt 6");
  EXPECT_EQ(all.status, 4);
  EXPECT_THAT(all.err, HasSubstr("raise -host_memory"));
}

TEST_F(Memory, CountsAListOfIdentifiers) {
  write_copies("s.fa", dna.make(100), 10, 0);
  std::string list;
  for (int number = 1'000'000; number >= 7; --number) list += fmt::format("s{}\n", number);
  folder.write("list", list);
  output_of("makedb -in s.fa -dbtype nucl -out DB");
  EXPECT_EQ(expect_same_in_least_memory("blastn -query s.fa -db DB -seqidlist list -outfmt '6 sseqid'"),
            repeat("s9\ns8\ns7\n", 10));
}

TEST_F(Memory, AQueryTooLongIsRefusedBeforeItEnds) {
  write_copies("s.fa", dna.make(100), 1, 0);
  const Outcome outcome = run_file(
      "sh", fmt::format("-c \"yes ACGTTGCA | '{}' blastn -subject s.fa -device cpu -host_memory 64M\"",
                        program_path().string()));
  EXPECT_EQ(outcome.status, 4);
  EXPECT_THAT(outcome.err, HasSubstr("does not fit"));
}

}  // namespace
}  // namespace shardblast::testing
