// Each search of tests/data/searches.txt must print what BLAST+ printed.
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

std::vector<StoredSearch> stored_searches() {
  std::vector<StoredSearch> searches;
  for (const std::string& line : lines_of(read_file(data_file("searches.txt")))) {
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

INSTANTIATE_TEST_SUITE_P(Blastp, BlastAnswers, ::testing::ValuesIn(stored_searches()),
                         [](const auto& search) { return search.param.name; });

}  // namespace
}  // namespace shardblast::testing
