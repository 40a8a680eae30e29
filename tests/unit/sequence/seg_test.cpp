#include "sequence/seg.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>

#include "sequence/alphabet.hpp"
#include "tests/support/files.hpp"
#include "tests/support/random_sequences.hpp"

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

/// A quick bound passes over most windows; it must never pass over one that is low enough.
TEST(Seg, AWindowTriggersExactlyAtItsEntropy) {
  for (std::uint64_t seed = 0; seed < 2000; ++seed) {
    RandomSequences random(seed, static_cast<int>(1 + seed % kStandardResidues));
    Sequence window = random.make(random.between(4, 40));
    for (std::size_t others = random.below(3); others > 0; --others)
      window[random.below(window.size())] = residue('X');
    const auto share = [&](Letter letter) {
      return static_cast<double>(std::ranges::count(window, letter)) /
             static_cast<double>(std::ssize(window) - std::ranges::count(window, residue('X')));
    };
    double bits = 0;
    for (Letter letter = 0; letter < kStandardResidues; ++letter)
      bits -= share(letter) > 0 ? share(letter) * std::log2(share(letter)) : 0;
    const auto size = static_cast<std::uint32_t>(window.size());
    ASSERT_FALSE(find_seg_regions(window, {size, bits + 1e-6, 5}).empty()) << "seed " << seed;
    ASSERT_TRUE(find_seg_regions(window, {size, bits - 1e-6, 5}).empty()) << "seed " << seed;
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
