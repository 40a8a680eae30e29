// Seeded test sequences. Only the generator's raw output is used, which is the same on every platform.
#pragma once

#include <cstdint>
#include <random>
#include <vector>

#include "kernels/alphabet.hpp"

namespace shardblast::testing {

using Sequence = std::vector<Letter>;

class RandomSequences {
 public:
  explicit RandomSequences(std::uint64_t seed, int alphabet = kStandardResidues)
      : random_(seed), alphabet_(alphabet) {}

  std::size_t below(std::size_t limit) { return random_() % limit; }
  std::size_t between(std::size_t lowest, std::size_t highest) {
    return lowest + below(highest - lowest + 1);
  }

  Sequence make(std::size_t length) {
    Sequence sequence(length);
    for (Letter& letter : sequence) letter = next_letter();
    return sequence;
  }

  /// A copy with substitutions and short gaps, each at so many letters in a hundred. Never empty.
  Sequence mutate(Letters original, std::size_t substitutions, std::size_t gaps) {
    Sequence copy;
    for (std::size_t at = 0; at < original.size(); ++at) {
      copy.push_back(below(100) < substitutions ? next_letter() : original[at]);
      if (below(100) >= gaps) continue;
      const std::size_t length = between(1, 6);
      if (below(2) == 0) {
        at += length;
      } else {
        for (const Letter letter : make(length)) copy.push_back(letter);
      }
    }
    return copy;
  }

 private:
  Letter next_letter() { return static_cast<Letter>(below(static_cast<std::size_t>(alphabet_))); }

  std::mt19937_64 random_;
  int alphabet_;
};

inline Sequence concatenate(std::initializer_list<Sequence> parts) {
  Sequence whole;
  for (const Sequence& part : parts) whole.insert(whole.end(), part.begin(), part.end());
  return whole;
}

}  // namespace shardblast::testing
