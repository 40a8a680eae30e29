// Each search of tests/data/searches.txt and its kin must print what BLAST+ printed.
#include "tests/end_to_end/program.hpp"

namespace shardblast::testing {
namespace {

struct StoredSearch {
  std::string name;
  std::string flags;
  std::string table;
  friend std::ostream& operator<<(std::ostream& out, const StoredSearch& search) {
    return out << search.flags;
  }
};

std::vector<StoredSearch> stored_searches(const std::string& file) {
  std::vector<StoredSearch> searches;
  for (const std::string& line : lines_of(read_file(data_file(file)))) {
    if (line.starts_with("> ")) {
      const std::size_t name_end = line.find(' ', 2);
      searches.push_back({line.substr(2, name_end - 2), line.substr(name_end + 1), ""});
    } else {
      searches.back().table += line + "\n";
    }
  }
  return searches;
}

// NOLINTNEXTLINE(misc-multiple-inheritance)
class BlastAnswers : public ProgramTest, public ::testing::WithParamInterface<StoredSearch> {};

TEST_P(BlastAnswers, MatchByteForByte) {
  ASSERT_NE(GetParam().table, "");
  use_stored_proteins();
  EXPECT_EQ(output_of("blastp " + GetParam().flags), GetParam().table);
}

INSTANTIATE_TEST_SUITE_P(Blastp, BlastAnswers, ::testing::ValuesIn(stored_searches("searches.txt")),
                         [](const auto& search) { return search.param.name; });

class ProfileAnswers : public BlastAnswers {};

TEST_P(ProfileAnswers, MatchByteForByte) {
  ASSERT_NE(GetParam().table, "");
  use_stored_proteins();
  for (const char* name : {"family.fa", "family.pssm", "genes.fa"})
    folder.write(name, read_file(data_file(name)));
  output_of("makedb -in genes.fa -dbtype nucl -out GENES");
  EXPECT_EQ(output_of(GetParam().flags), GetParam().table);
}

INSTANTIATE_TEST_SUITE_P(Stored, ProfileAnswers, ::testing::ValuesIn(stored_searches("profile_searches.txt")),
                         [](const auto& search) { return search.param.name; });

class BlastnAnswers : public BlastAnswers {};

TEST_P(BlastnAnswers, MatchByteForByte) {
  ASSERT_NE(GetParam().table, "");
  for (const char* name : {"dna_queries.fa", "dna_subjects.fa", "dna_low_complexity.fa", "primers.fa"})
    folder.write(name, read_file(data_file(name)));
  output_of("makedb -in dna_subjects.fa -dbtype nucl -out DNA -chunk_letters 1001");
  EXPECT_EQ(output_of("blastn " + GetParam().flags), GetParam().table);
}

INSTANTIATE_TEST_SUITE_P(Blastn, BlastnAnswers, ::testing::ValuesIn(stored_searches("dna_searches.txt")),
                         [](const auto& search) { return search.param.name; });

class TranslatedAnswers : public BlastAnswers {};

TEST_P(TranslatedAnswers, MatchByteForByte) {
  ASSERT_NE(GetParam().table, "");
  for (const char* name : {"genes.fa", "gene_products.fa", "frameshift.fa"})
    folder.write(name, read_file(data_file(name)));
  output_of(GetParam().flags.starts_with("blastx")
                ? "makedb -in gene_products.fa -dbtype prot -out PRODUCTS -chunk_letters 200"
                : "makedb -in genes.fa -dbtype nucl -out GENES -chunk_letters 1001");
  EXPECT_EQ(output_of(GetParam().flags), GetParam().table);
}

INSTANTIATE_TEST_SUITE_P(Stored, TranslatedAnswers,
                         ::testing::ValuesIn(stored_searches("translated_searches.txt")),
                         [](const auto& search) { return search.param.name; });

}  // namespace
}  // namespace shardblast::testing
