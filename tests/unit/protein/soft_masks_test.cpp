#include <gtest/gtest.h>

#include <algorithm>
#include <cctype>

#include "database/hdf5/writer.hpp"
#include "protein/subjects.hpp"
#include "settings/program.hpp"
#include "shardblast/shardblast.hpp"
#include "tests/support/coding_dna.hpp"
#include "tests/support/files.hpp"

namespace shardblast::testing {
namespace {

class SoftMasks : public ::testing::TestWithParam<Program> {
 protected:
  /// The hits of a protein, or its gene, that is in lower case from `unmasked` residues on.
  std::vector<Hit> hits_of(const std::string& protein, std::size_t unmasked,
                           const std::vector<std::string>& others, std::uint64_t dbsize) {
    const auto traits = traits_of(GetParam());
    std::string query = traits.translates_queries() ? random.gene(protein) : protein;
    for (std::size_t at = unmasked * query.size() / protein.size(); at < query.size(); ++at)
      query[at] = static_cast<char>(std::tolower(query[at]));
    std::vector<Record> subjects;
    subjects.reserve(others.size());
    for (const std::string& other : others)
      subjects.push_back({"s", traits.translates_subjects() ? random.gene(other) : other});
    build_database({.inputs = {folder_.write("subjects.fa", to_fasta(subjects))},
                    .database = folder_ / "DB",
                    .molecule = traits.subjects});
    std::vector<Hit> hits;
    search(folder_.write("query.fa", to_fasta({{"q", query}})), folder_ / "DB",
           {.program = GetParam(),
            .evalue = 1e-6,
            .dbsize = dbsize,
            .soft_masking = true,
            .lcase_masking = true},
           {}, [&](const QueryResult& result) { hits = result.hits; });
    return hits;
  }

  RandomGenes random{11};

 private:
  Scratch folder_;
};

TEST_P(SoftMasks, AFewUnmaskedLettersStartAWholeAlignment) {
  const std::string protein = "MKAILVS" + random.protein(200);
  const std::vector<Hit> hits = hits_of(protein, 7, {protein}, 1'000'000'000'000);
  ASSERT_EQ(hits.size(), 1);
  EXPECT_EQ(hits[0].hsps.at(0).identities, protein.size());
}

TEST_P(SoftMasks, CopiesOfTheMaskedPartCrowdNothingOut) {
  const std::string gene = random.protein(40);
  const std::string repeat = random.protein(70);
  std::vector<std::string> subjects(1200, repeat);
  subjects[0] = gene;
  const std::vector<Hit> hits = hits_of(gene + repeat, gene.size(), subjects, 1'000'000);
  ASSERT_EQ(hits.size(), 1);
  EXPECT_EQ(hits[0].ordinal, 0);
}

TEST_P(SoftMasks, OfASubjectStartNoAlignmentAndEndNone) {
  const auto traits = traits_of(GetParam());
  const std::string protein = random.protein(120);
  const std::string query = traits.translates_queries() ? random.gene(protein) : protein;
  const auto identities = [&](std::size_t unmasked) {
    std::string subject = traits.translates_subjects() ? random.gene(protein) : protein;
    for (std::size_t at = unmasked * subject.size() / protein.size(); at < subject.size(); ++at)
      subject[at] = static_cast<char>(std::tolower(subject[at]));
    const Scratch folder;
    Searcher searcher({folder.write("s.fa", to_fasta({{"s", subject}})), traits.subjects, true, true});
    StringWriter writer;
    searcher.search(Queries::from_text(query), {.program = GetParam(), .evalue = 1e-9, .lcase_masking = true},
                    {.outfmt = "6 nident"}, writer);
    return writer.text();
  };
  EXPECT_EQ(identities(30), "120\n");
  EXPECT_EQ(identities(0), "");
}

INSTANTIATE_TEST_SUITE_P(Programs, SoftMasks,
                         ::testing::Values(Program::kBlastp, Program::kBlastx, Program::kTblastn),
                         [](const auto& program) { return std::string(traits_of(program.param).name); });

TEST(WordSeeds, LieBetweenMasksInEachStrand) {
  const std::vector<Interval> masks{{10, 20}, {30, 31}};
  EXPECT_EQ(unmasked_stretches(masks, 100, 0), (std::vector<Interval>{{0, 10}, {19, 30}, {30, 100}}));
  EXPECT_EQ(unmasked_stretches(masks, 100, 1), (std::vector<Interval>{{0, 3}, {6, 10}, {10, 33}}));
  EXPECT_EQ(unmasked_stretches(masks, 100, -1), (std::vector<Interval>{{0, 23}, {23, 27}, {30, 33}}));
}

}  // namespace
}  // namespace shardblast::testing
