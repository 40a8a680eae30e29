#pragma once

#include <cstdint>
#include <map>
#include <mutex>
#include <optional>
#include <vector>

#include "shard/shard.hpp"

namespace shardblast {

/// Reads DNA from a rank's own slabs where it is there, and else from the database. Safe from many threads.
class HeldBases {
 public:
  /// `room` is for the ambiguity codes, which slabs lack.
  HeldBases(const Database& database, const Shard& shard, std::uint64_t room)
      : database_(database), shard_(shard), room_(room) {}

  [[nodiscard]] RecordSpan span_of(std::uint64_t ordinal) const;
  /// As read_letters().
  [[nodiscard]] std::vector<Letter> read(RecordSpan span) const;

 private:
  /// Null if there is no room for them.
  [[nodiscard]] const std::vector<LetterRun>* ambiguities_of(const Piece& piece) const;

  const Database& database_;
  const Shard& shard_;
  mutable std::mutex mutex_;
  mutable std::uint64_t room_;
  mutable std::map<const Piece*, std::optional<std::vector<LetterRun>>> ambiguities_;
  mutable std::map<std::uint64_t, RecordSpan> long_records_;  ///< those that span pieces
};

}  // namespace shardblast
