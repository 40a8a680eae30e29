// A protein query as the kernels see it: a row of scores for each position. A sequence is the special case
// whose rows are those of its letters in a matrix, which it need not copy.
#pragma once

#include <cstddef>
#include <span>

#include "kernels/alphabet.hpp"

namespace shardblast {

/// Where a query's rows lie. It does not own them.
class ScoreRows {
 public:
  ScoreRows() = default;
  ScoreRows(const ScoreMatrix* by_letter) : rows_(*by_letter) {}  // NOLINT(misc-explicit-constructor)
  explicit ScoreRows(std::span<const ScoreRow> by_position) : rows_(by_position), by_position_(true) {}

  [[nodiscard]] bool are_by_position() const { return by_position_; }
  [[nodiscard]] std::span<const ScoreRow> all() const { return rows_; }
  [[nodiscard]] const ScoreRow& of(std::size_t position, Letter letter) const {
    return rows_[by_position_ ? position : letter];
  }

 private:
  std::span<const ScoreRow> rows_;
  bool by_position_ = false;
};

struct Profile {
  /// Rows by position keep their letters too, for seeds and identities.
  Letters letters;
  ScoreRows rows;

  [[nodiscard]] std::size_t size() const { return letters.size(); }
  const ScoreRow& operator[](std::size_t position) const { return rows.of(position, letters[position]); }
  [[nodiscard]] Profile part(std::size_t first, std::size_t count) const {
    return {letters.subspan(first, count),
            rows.are_by_position() ? ScoreRows(rows.all().subspan(first, count)) : rows};
  }
};

}  // namespace shardblast
