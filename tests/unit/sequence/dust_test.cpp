#include "sequence/dust.hpp"

#include <gtest/gtest.h>

#include "tests/support/files.hpp"
#include "tests/support/random_dna.hpp"

namespace shardblast::testing {
namespace {

std::string masked(const std::string& bases, const DustOptions& options = {}) {
  std::vector<Letter> letters = encode(bases, kBaseSymbols);
  mask(letters, find_dust_regions(letters, options), kAnyBase);
  return decode(letters, kBaseSymbols);
}

TEST(Dust, MasksWhatDustmaskerMasks) {
  std::map<std::string, std::string> records;
  for (const Record& record : read_fasta(data_file("dna_low_complexity.fa")))
    records[record.title] = record.letters;
  const std::vector<std::string> lines = lines_of(read_file(data_file("dust.txt")));
  ASSERT_GE(lines.size(), records.size());
  for (const std::string& line : lines) {
    std::istringstream fields(line);
    DustOptions options;
    std::string name;
    fields >> options.level >> options.window >> options.linker >> name;
    std::string expected = records.at(name);
    for (std::size_t first = 0, last = 0; fields >> first >> last;)
      expected.replace(first, last + 1 - first, last + 1 - first, 'N');
    EXPECT_EQ(masked(records.at(name), options), expected) << line;
  }
}

TEST(Dust, NeedsSevenEqualBases) {
  EXPECT_EQ(masked(""), "");
  EXPECT_EQ(masked("AAAAAA"), "AAAAAA");
  EXPECT_EQ(masked("CGAAAAAAATC"), "CGNNNNNNNTC");
}

TEST(Dust, MasksALongRepeatWhole) { EXPECT_EQ(masked(repeat("CA", 10'000)), std::string(20'000, 'N')); }

}  // namespace
}  // namespace shardblast::testing
