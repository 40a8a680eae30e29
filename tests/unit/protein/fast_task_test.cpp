#include <gtest/gtest.h>

#include <algorithm>
#include <map>

#include "database/hdf5/writer.hpp"
#include "protein/scan.hpp"
#include "shardblast/shardblast.hpp"
#include "tests/support/protein_families.hpp"

namespace shardblast::testing {
namespace {

class FastTask : public ::testing::Test {
 protected:
  void SetUp() override {
    const Families families = make_families(6, {150, 150});
    folder_.write("queries.fa", to_fasta(families.queries));
    build_database(
        {.inputs = {folder_.write("subjects.fa", to_fasta(families.subjects))}, .database = folder_ / "DB"});
  }

  /// The best E-value of each query and subject.
  std::map<std::pair<std::uint64_t, std::uint64_t>, double> hits(const char* task, Sensitivity level) const {
    std::map<std::pair<std::uint64_t, std::uint64_t>, double> found;
    search(folder_ / "queries.fa", folder_ / "DB", {.task = task, .evalue = 1e-3, .sensitivity = level}, {},
           [&](const QueryResult& result) {
             for (const Hit& hit : result.hits) found[{result.ordinal, hit.ordinal}] = hit.hsps.at(0).evalue;
           });
    return found;
  }

 private:
  Scratch folder_;
};

TEST_F(FastTask, FindsMoreOfTheSameHitsWithEachSensitivity) {
  using enum Sensitivity;
  const auto all = hits("blastp", kExhaustive);
  EXPECT_EQ(hits("blastp-fast", kExhaustive), all);
  const auto fast = hits("blastp-fast", kFast);
  const auto usual = hits("blastp-fast", kDefault);
  const auto high = hits("blastp-fast", kHigh);
  EXPECT_TRUE(std::ranges::includes(all, high));
  EXPECT_TRUE(std::ranges::includes(high, usual));
  EXPECT_TRUE(std::ranges::includes(usual, fast));
  EXPECT_GT(high.size(), fast.size());
  EXPECT_GT(fast.size(), all.size() / 2);
}

TEST(FastTaskAdvice, IsOnlyForLargeDefaultSearches) {
  const Substitution matrix = load_substitution("BLOSUM62");
  const auto advises = [&](const SearchOptions& options, std::uint64_t queries, std::uint64_t subjects) {
    return ResidueScan(resolve(options), matrix, {11, 1}, subjects).wants_fast_task(queries, subjects);
  };
  EXPECT_TRUE(advises({}, 8'000'000, 1'000'000'000));
  EXPECT_TRUE(advises({.task = "blastp"}, 8'000'000, 1'000'000'000));
  EXPECT_FALSE(advises({}, 8'000'000, 1'000'000));
  EXPECT_FALSE(advises({}, 100'000, 355'000'000'000));
  EXPECT_FALSE(advises({.task = "blastp-fast"}, 8'000'000, 1'000'000'000));
  EXPECT_FALSE(advises({.task = "blastp-short"}, 8'000'000, 1'000'000'000));
  EXPECT_FALSE(advises({.sensitivity = Sensitivity::kHigh}, 8'000'000, 1'000'000'000));
}

}  // namespace
}  // namespace shardblast::testing
