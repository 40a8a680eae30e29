#include "sequence/translation.hpp"

#include "tests/support/coding_dna.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/files.hpp"

namespace shardblast::testing {
namespace {

std::string translate(const std::string& bases, int frame, int code = 1) {
  return decode(GeneticCode(code).translate(encode(bases, kBaseSymbols), frame));
}

TEST(GeneticCodes, ReadEveryCodonAsBlastDoesOnBothStrands) {
  const std::vector<std::string> lines = lines_of(read_file(data_file("genetic_codes.txt")));
  ASSERT_EQ(lines.size(), 27);
  for (const std::string& line : std::span(lines).subspan(1)) {
    const int code = std::stoi(line);
    const std::string protein = line.substr(line.find(' ') + 1);
    EXPECT_EQ(translate(lines.front(), 1, code), protein) << code;
    EXPECT_EQ(translate(other_strand(lines.front()), -1, code), protein) << code;
  }
}

TEST(GeneticCodes, GiveTheKernelsTheSameCodons) {
  const std::array<Letter, 64> table = GeneticCode(2).plain_codons();
  for (std::size_t at = 0; at < table.size(); ++at) {
    const std::string codon{kBaseSymbols[at % 4], kBaseSymbols[at / 4 % 4], kBaseSymbols[at / 16]};
    EXPECT_EQ(kProteinSymbols[table.at(at)], translate(codon, 1, 2).at(0)) << codon;
  }
}

TEST(GeneticCodes, AreOnlyThoseOfNcbi) {
  for (const int code : {0, 7, 17, 34})
    EXPECT_THAT([&] { return GeneticCode(code); }, fails_with(Fault::kInput, "no genetic code", "6 9 10"));
}

TEST(Frames, StartAtTheFirstAndTheLastBases) {
  RandomDna random(1);
  for (std::size_t length = 2; length < 20; ++length) {
    const std::string bases = random.make(length);
    for (const int frame : kFrames) {
      const std::string strand = frame > 0 ? bases : other_strand(bases);
      EXPECT_EQ(translate(bases, frame), translate_plainly(strand.substr(std::abs(frame) - 1)));
    }
  }
}

TEST(Frames, ScoreAnAmbiguousCodonAsX) { EXPECT_EQ(decode(as_scored(encode("ABZJX*"))), "AXXXX*"); }

}  // namespace
}  // namespace shardblast::testing
