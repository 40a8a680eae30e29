// Seeded DNA, as text.
#pragma once

#include <string>

#include "sequence/alphabet.hpp"
#include "tests/support/random_sequences.hpp"

namespace shardblast::testing {

class RandomDna {
 public:
  explicit RandomDna(std::uint64_t seed) : random_(seed, kPlainBases) {}

  std::string make(std::size_t length) { return decode(random_.make(length), kBaseSymbols); }

  /// See RandomSequences::mutate().
  std::string mutate(const std::string& original, std::size_t substitutions, std::size_t gaps) {
    return decode(random_.mutate(encode(original, kBaseSymbols), substitutions, gaps), kBaseSymbols);
  }

  /// A copy with an ambiguity code at so many places.
  std::string blur(std::string bases, std::size_t places) {
    while (places-- > 0) {
      const std::size_t at = random_.below(bases.size());
      bases[at] = kBaseSymbols[random_.between(kPlainBases, kAnyBase)];
    }
    return bases;
  }

 private:
  RandomSequences random_;
};

inline std::string other_strand(std::string bases) {
  reverse_complement(bases);
  return bases;
}

inline std::string repeat(const std::string& unit, std::size_t copies) {
  std::string bases;
  while (copies-- > 0) bases += unit;
  return bases;
}

}  // namespace shardblast::testing
