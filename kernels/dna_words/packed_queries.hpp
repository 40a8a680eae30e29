// A batch of nucleotide queries as one packed sequence, and the shape of its word table.
#pragma once

#include <cstdint>
#include <vector>

#include "kernels/dna_words/contract.hpp"

namespace shardblast::kernels {

struct alignas(16) QueryWord {
  std::uint64_t bases;
  std::uint64_t flags;  ///< a base's lower bit: it matches nothing; its upper bit: it is in no word
};

struct QueryPlace {
  std::uint32_t begin;
  std::uint32_t end;
  std::int32_t trigger;
  std::int32_t target;
};

/// Each query starts a word, with kRightReach bases or more that match nothing on both sides.
struct PackedQueries {
  explicit PackedQueries(std::span<const SeedQuery> queries);

  /// Those at which a word can be read.
  [[nodiscard]] std::uint32_t positions() const {
    return static_cast<std::uint32_t>(words.size() - 1) * kWordBases;
  }

  std::vector<QueryWord> words;
  std::vector<std::uint32_t> query_of_word;
  std::vector<QueryPlace> places;
};

/// The table lists the query positions of each key. A long word's key is only its first bases, and then only
/// every `stride`-th subject position need be looked up. A bitmap, finer than the buckets, stands before
/// them.
struct WordTableShape {
  WordTableShape(const WordRule& word, std::uint32_t positions);

  [[nodiscard]] SHARDBLAST_HOST_DEVICE std::uint32_t bit_of(std::uint64_t bases) const {
    return static_cast<std::uint32_t>((bases & key_bits) * multiplier >> (64 - bitmap_bits));
  }
  [[nodiscard]] SHARDBLAST_HOST_DEVICE std::uint32_t bucket_of(std::uint32_t bit) const {
    return bit >> (bitmap_bits - bucket_bits);
  }
  [[nodiscard]] std::size_t bitmap_words() const { return std::size_t{1} << (bitmap_bits - 5); }
  [[nodiscard]] std::size_t buckets() const { return std::size_t{1} << bucket_bits; }

  std::uint64_t key_bits;
  std::uint64_t key_span;  ///< the set of bases that must be seedable
  std::uint64_t multiplier;
  std::uint32_t stride;
  std::uint32_t bitmap_bits;
  std::uint32_t bucket_bits;
};

}  // namespace shardblast::kernels
