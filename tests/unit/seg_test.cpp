#include "sequence/seg.hpp"

#include <gtest/gtest.h>

#include "sequence/alphabet.hpp"
#include "tests/support/files.hpp"

namespace shardblast::testing {
namespace {

std::string masked(const std::string& protein, const SegOptions& options = {}) {
  std::vector<Letter> letters = encode(protein);
  mask(letters, find_seg_regions(letters, options), residue('X'));
  return decode(letters);
}

TEST(Seg, MasksWhatSegmaskerMasks) {
  std::map<std::string, std::string> proteins;
  for (const Record& record : read_fasta(data_file("low_complexity.fa")))
    proteins[record.title] = record.letters;
  const std::vector<std::string> lines = lines_of(read_file(data_file("seg.txt")));
  ASSERT_GE(lines.size(), proteins.size());
  for (const std::string& line : lines) {
    std::istringstream fields(line);
    SegOptions options;
    std::string name;
    fields >> options.window >> options.low >> options.high >> name;
    std::string expected = proteins.at(name);
    for (std::size_t first = 0, last = 0; fields >> first >> last;)
      expected.replace(first, last + 1 - first, last + 1 - first, 'X');
    EXPECT_EQ(masked(proteins.at(name), options), expected) << line;
  }
}

TEST(Seg, NeedsAWholeWindow) {
  EXPECT_EQ(masked(""), "");
  EXPECT_EQ(masked(std::string(11, 'Q')), std::string(11, 'Q'));
  EXPECT_EQ(masked(std::string(12, 'Q')), std::string(12, 'X'));
}

TEST(Seg, MasksALongRunWhole) { EXPECT_EQ(masked(std::string(20'000, 'Q')), std::string(20'000, 'X')); }

}  // namespace
}  // namespace shardblast::testing
