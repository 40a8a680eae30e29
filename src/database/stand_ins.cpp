#include "database/stand_ins.hpp"

#include <algorithm>
#include <bit>

#include "sequence/alphabet.hpp"

namespace shardblast {
namespace {

using Terms = StandIns::Terms;
constexpr std::size_t kTerms = StandIns::kTerms;
constexpr std::size_t kShortLag = 13;

/// Replaces the terms with those that follow them.
constexpr void advance(Terms& terms) {
  for (std::size_t at = 0; at < kShortLag; ++at) terms[at] += terms[at + kTerms - kShortLag];
  for (std::size_t at = kShortLag; at < kTerms; ++at) terms[at] += terms[at - kShortLag];
}

/// A linear congruential generator gives the starting terms, and the 330 after them are dropped.
constexpr Terms first_terms(std::uint32_t seed) {
  Terms terms{};
  for (std::size_t at = kTerms; at-- > 0; seed = 1103515245U * seed + 12345U) terms[at] = seed;
  for (int round = 0; round <= 10; ++round) advance(terms);
  return terms;
}

// Every step is linear, so two seeds give the first terms of any.
constexpr Terms kTermsOfZero = first_terms(0);
constexpr Terms kTermsOfOne = first_terms(1);

/// The weights with which any term is a sum of those `steps` before it and after: z^steps modulo the
/// recurrence's polynomial.
Terms weights_of(std::uint64_t steps) {
  Terms weights{1};
  for (auto bit = static_cast<int>(std::bit_width(steps)); bit-- > 0;) {
    const std::size_t shift = steps >> bit & 1;
    std::array<std::uint32_t, 2 * kTerms> square{};
    for (std::size_t i = 0; i < kTerms; ++i) {
      for (std::size_t j = 0; j < kTerms; ++j) square[i + j + shift] += weights[i] * weights[j];
    }
    for (std::size_t power = square.size(); power-- > kTerms;) {
      square[power - kTerms] += square[power];
      square[power - kShortLag] += square[power];
    }
    std::copy_n(square.begin(), kTerms, weights.begin());
  }
  return weights;
}

void jump(Terms& terms, std::uint64_t steps) {
  const Terms weights = weights_of(steps);
  std::array<std::uint32_t, 2 * kTerms> known{};
  std::ranges::copy(terms, known.begin());
  advance(terms);
  std::ranges::copy(terms, known.begin() + kTerms);
  terms.fill(0);
  for (std::size_t i = 0; i < kTerms; ++i) {
    for (std::size_t j = 0; j < kTerms; ++j) terms[j] += weights[i] * known[i + j];
  }
}

unsigned base_for(std::uint32_t term, unsigned choices) {
  for (auto skipped = (term >> 1) % static_cast<unsigned>(std::popcount(choices)); skipped > 0; --skipped)
    choices &= choices - 1;
  return static_cast<unsigned>(std::countr_zero(choices));
}

}  // namespace

StandIns::StandIns(std::uint64_t record_length, std::uint64_t passed) {
  constexpr std::uint64_t kShortestJump = 10'000;
  const auto seed = static_cast<std::uint32_t>(record_length);
  for (std::size_t at = 0; at < kTerms; ++at)
    terms_[at] = kTermsOfZero[at] + seed * (kTermsOfOne[at] - kTermsOfZero[at]);
  if (passed >= kShortestJump) {
    jump(terms_, passed);
    return;
  }
  for (next_ = passed; next_ >= kTerms; next_ -= kTerms) advance(terms_);
}

void StandIns::fill(Letter code, std::span<std::uint8_t> packed, std::uint64_t first, std::uint64_t count) {
  const unsigned choices = kBasesOfCode.at(code);
  Terms terms = terms_;  // the compiler cannot tell that a store to `packed` leaves a member alone
  std::size_t next = next_;
  const auto draw = [&] {
    if (next == kTerms) {
      advance(terms);
      next = 0;
    }
    return terms[next++];
  };
  for (std::uint64_t at = first, end = first + count; at < end;) {
    std::uint8_t& byte = packed[at / 4];
    if (code == kAnyBase && at % 4 == 0 && end - at >= 4) {  // genomes have megabases of N
      unsigned four = 0;
      for (unsigned shift = 0; shift < 8; shift += 2) four |= (draw() >> 1 & 3) << shift;
      byte = static_cast<std::uint8_t>(four);
      at += 4;
    } else {
      const unsigned shift = at++ % 4 * 2;
      byte = static_cast<std::uint8_t>((byte & ~(3U << shift)) | base_for(draw(), choices) << shift);
    }
  }
  terms_ = terms;
  next_ = next;
}

}  // namespace shardblast
