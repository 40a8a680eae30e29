// blastx, tblastn and tblastx through the public API, and the properties that their results must have.
#include <set>

#include "database/hdf5/writer.hpp"
#include "scoring/substitution.hpp"
#include "sequence/translation.hpp"
#include "settings/program.hpp"
#include "shardblast/shardblast.hpp"
#include "tests/support/coding_dna.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/files.hpp"

namespace shardblast::testing {
namespace {

using enum Program;

/// One sequence's part of an HSP.
struct Row {
  std::uint64_t start;
  std::uint64_t end;
  int frame;
  std::string letters;
};

void expect_row_is_at_its_place(Row row, const std::string& sequence) {
  std::erase(row.letters, '-');
  const auto [low, high] = std::minmax(row.start, row.end);
  const std::string part = sequence.substr(low - 1, high - low + 1);
  if (row.frame == 0) {
    EXPECT_EQ(row.letters, part);
    return;
  }
  EXPECT_EQ(part.size(), 3 * row.letters.size());
  EXPECT_EQ(row.letters, translate_plainly(row.frame > 0 ? part : other_strand(part)));
  EXPECT_EQ(row.start, row.frame > 0 ? low : high);
  EXPECT_EQ(std::abs(row.frame), 1 + (row.frame > 0 ? low - 1 : sequence.size() - high) % 3);
}

/// With BLOSUM62 11/1.
std::int64_t rescore(const Hsp& hsp) {
  static const Substitution blosum62 = load_substitution("BLOSUM62");
  std::int64_t score = 0;
  for (std::size_t column = 0; column < hsp.length; ++column) {
    const char a = hsp.query_row.at(column);
    const char b = hsp.subject_row.at(column);
    const std::string& gapped = a == '-' ? hsp.query_row : hsp.subject_row;
    if (gapped.at(column) == '-') {
      score -= gapped.at(column - 1) == '-' ? 1 : 12;
    } else {
      score += blosum62.scores[residue(a)][residue(b)];
    }
  }
  return score;
}

class TranslatedSearch : public ::testing::TestWithParam<Program> {
 protected:
  /// The side that is a protein, or in tblastx the query, is `probe`; the other is `contigs`.
  void use(const std::string& probe, const std::vector<std::string>& contigs) {
    queries = {{"probe", GetParam() == kTblastx ? random.gene(probe) : probe}};
    subjects.clear();
    for (const std::string& contig : contigs) subjects.push_back({std::to_string(subjects.size()), contig});
    if (GetParam() == kBlastx) std::swap(queries, subjects);
    folder.write("queries.fa", to_fasta(queries));
    build_database({.inputs = {folder.write("subjects.fa", to_fasta(subjects))},
                    .database = folder / "DB",
                    .molecule = traits_of(GetParam()).subjects,
                    .chunk_letters = 10'007});
  }

  /// The HSPs of each contig.
  [[nodiscard]] std::vector<std::vector<Hsp>> hsps_of_contigs(SearchOptions options,
                                                              const RunOptions& run = {}) const {
    options.program = GetParam();
    options.aligned_rows = true;
    std::vector<std::vector<Hsp>> found(queries.size() * subjects.size());
    search(folder / "queries.fa", folder / "DB", options, run, [&](const QueryResult& result) {
      for (const Hit& hit : result.hits) found.at(result.ordinal + hit.ordinal) = hit.hsps;
    });
    return found;
  }

  void expect_rows_are_at_their_places(const Hsp& hsp, std::size_t contig) const {
    expect_row_is_at_its_place({hsp.query_start, hsp.query_end, hsp.query_frame, hsp.query_row},
                               queries.at(contig % queries.size()).letters);
    expect_row_is_at_its_place({hsp.subject_start, hsp.subject_end, hsp.subject_frame, hsp.subject_row},
                               subjects.at(contig % subjects.size()).letters);
  }

  void use_relatives() {
    const std::string protein = random.protein(150);
    std::vector<std::string> contigs(12);
    for (std::string& contig : contigs) contig = random.contig(protein, 4, 2500);
    use(protein, contigs);
  }

  static int contigs_frame(const Hsp& hsp) {
    return GetParam() == kBlastx ? hsp.query_frame : hsp.subject_frame;
  }

  RandomGenes random{7};
  Scratch folder;
  std::vector<Record> queries;
  std::vector<Record> subjects;
};

TEST_P(TranslatedSearch, ScoresAreThoseOfTheRows) {
  use_relatives();
  int gapped = 0;
  for (const auto& hsps :
       hsps_of_contigs({.comp_based_stats = CompositionMode::kOff, .seg_by_default = false})) {
    EXPECT_GE(hsps.size(), 4);
    for (const Hsp& hsp : hsps) {
      EXPECT_EQ(rescore(hsp), hsp.score);
      gapped += static_cast<int>(hsp.gaps > 0);
    }
  }
  EXPECT_EQ(gapped > 0, GetParam() != kTblastx);
}

TEST_P(TranslatedSearch, CoordinatesTranslateToTheRows) {
  use_relatives();
  const auto found = hsps_of_contigs({});
  std::set<int> frames;
  int linked = 0;
  for (std::size_t contig = 0; contig < found.size(); ++contig) {
    for (const Hsp& hsp : found[contig]) {
      expect_rows_are_at_their_places(hsp, contig);
      frames.insert(contigs_frame(hsp));
      linked += static_cast<int>(hsp.linked > 1);
    }
  }
  EXPECT_EQ(frames.size(), 6);
  EXPECT_GT(linked, 0);
}

/// The gene slides past the edges of tiles, of blocks of words and of chunks, in every frame. The longer one
/// fits in no tile, and lies where a query's first list of words ends.
TEST_P(TranslatedSearch, AGeneAlignsAlikeWhereverItLies) {
  constexpr std::size_t kSlide = 6500;
  for (const auto& [residues, step, lead] : {std::tuple(90, 71, 0), std::tuple(2300, 1301, 42'000)}) {
    const std::string protein = random.protein(residues);
    const std::string gene = random.spacer(700) + random.gene(protein, 30, 1) + random.spacer(700);
    std::vector<std::string> contigs;
    for (std::size_t place = 0; place < kSlide; place += step) {
      const std::string contig = random.spacer(lead + place) + gene + random.spacer(kSlide - place);
      contigs.push_back(contigs.size() % 2 == 0 ? contig : other_strand(contig));
    }
    use(protein, contigs);
    const auto found = hsps_of_contigs({.evalue = 1e-10,
                                        .strand = GetParam() == kTblastx ? Strand::kPlus : Strand::kBoth,
                                        .sum_stats = false});
    const auto rows_of = [&](std::size_t contig) {
      std::multiset<std::tuple<std::int64_t, std::string, std::string>> rows;
      for (const Hsp& hsp : found[contig]) {
        if (hsp.bit_score > 60) rows.emplace(hsp.score, hsp.query_row, hsp.subject_row);
      }
      return rows;
    };
    ASSERT_FALSE(rows_of(0).empty());
    for (std::size_t contig = 1; contig < found.size(); ++contig)
      EXPECT_EQ(rows_of(contig), rows_of(0)) << residues << " residues in contig " << contig;
  }
}

TEST_P(TranslatedSearch, AContigLargerThanABatchFitsInLittleMemory) {
  const std::string protein = random.protein(100);
  const std::string gene = random.gene(protein, 20);
  use(protein, {gene + random.spacer(400'000) + other_strand(gene)});
  const auto found = hsps_of_contigs({.evalue = 1e-20}, {.device = Device::kCpu, .host_memory = 64 << 20});
  std::set<int> strands;
  for (const Hsp& hsp : found.at(0)) strands.insert(strand_of(contigs_frame(hsp)));
  EXPECT_EQ(strands.size(), 2);
}

TEST_P(TranslatedSearch, SequencesTooShortForAWordHaveNoHits) {
  use(random.protein(50), {"A", "AC", "ACG", "ACGTACG", std::string(200, 'N')});
  for (const auto& hsps : hsps_of_contigs({})) EXPECT_TRUE(hsps.empty());
}

TEST_P(TranslatedSearch, RefusesOptionsThatCannotWork) {
  use(random.protein(50), {random.spacer(100)});
  EXPECT_THAT([&] { return hsps_of_contigs({.query_gencode = 7}); },
              fails_with(Fault::kInput, "genetic code 7"));
  EXPECT_THAT([&] { return hsps_of_contigs({.task = "blastp-fast"}); }, fails_with(Fault::kInput, "-task"));
  EXPECT_THAT(
      [&] { return hsps_of_contigs({.comp_based_stats = CompositionMode::kScale, .ungapped = true}); },
      fails_with(Fault::kInput, "need gaps"));
}

INSTANTIATE_TEST_SUITE_P(Programs, TranslatedSearch, ::testing::Values(kBlastx, kTblastn, kTblastx),
                         [](const auto& program) { return std::string(traits_of(program.param).name); });

/// In a chain or not, they decide which frame's length the E-values of their strands take.
TEST(Tblastx, TheFilterPassesNearlyAllChanceHsps) {
  RandomGenes random(5);
  const Scratch folder;
  std::vector<Record> genes(20);
  for (Record& gene : genes) gene = {"gene", random.gene(random.protein(110))};
  const auto queries = folder.write("queries.fa", to_fasta(genes));
  build_database({.inputs = {folder.write("subjects.fa", to_fasta({{"chance", random.spacer(100'000)}}))},
                  .database = folder / "DB",
                  .molecule = traits_of(kTblastx).subjects});
  const auto count_hsps = [&](Sensitivity sensitivity) {
    std::size_t count = 0;
    search(queries, folder / "DB", {.program = kTblastx, .sensitivity = sensitivity}, {},
           [&](const QueryResult& result) {
             for (const Hit& hit : result.hits) count += hit.hsps.size();
           });
    return count;
  };
  const std::size_t all = count_hsps(Sensitivity::kExhaustive);
  EXPECT_GT(all, 200);
  EXPECT_GT(count_hsps(Sensitivity::kDefault), all * 95 / 100);
}

}  // namespace
}  // namespace shardblast::testing
