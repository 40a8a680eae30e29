// X-drop extension of one pair of sequences.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "kernels/profile.hpp"

namespace shardblast::kernels {

enum class Step : std::uint8_t { kPair, kQueryOnly, kSubjectOnly };

struct Run {
  Step step;
  std::uint32_t length;
  bool operator==(const Run&) const = default;
};

using Path = std::vector<Run>;

inline void append(Path& path, Run run) {
  if (!path.empty() && path.back().step == run.step) {
    path.back().length += run.length;
  } else if (run.length > 0) {
    path.push_back(run);
  }
}

/// The letters met when walking away from a point of a sequence.
class Ray {
 public:
  static Ray forward(Letters sequence, std::size_t from) {
    return {sequence.data(), static_cast<std::ptrdiff_t>(from), 1, sequence.size() - from};
  }
  static Ray backward(Letters sequence, std::size_t before) {
    return {sequence.data(), static_cast<std::ptrdiff_t>(before) - 1, -1, before};
  }

  [[nodiscard]] std::size_t size() const { return size_; }
  Letter operator[](std::size_t index) const { return letters_[place(index)]; }
  /// In the sequence.
  [[nodiscard]] std::ptrdiff_t place(std::size_t index) const {
    return first_ + static_cast<std::ptrdiff_t>(index) * direction_;
  }
  [[nodiscard]] Ray part(std::size_t skipped, std::size_t most) const {
    return {letters_, place(skipped), direction_, most < size_ - skipped ? most : size_ - skipped};
  }

  void copy_to(Letter* out) const {
    if (direction_ > 0) {
      std::copy_n(letters_ + first_, size_, out);
    } else {
      const Letter* end = letters_ + (first_ + 1);
      std::reverse_copy(end - size_, end, out);
    }
  }

 private:
  Ray(const Letter* letters, std::ptrdiff_t first, std::ptrdiff_t direction, std::size_t size)
      : letters_(letters), first_(first), direction_(direction), size_(size) {}

  const Letter* letters_;
  std::ptrdiff_t first_;
  std::ptrdiff_t direction_;
  std::size_t size_;
};

/// X-drop extension with affine gaps (Zhang, Berman and Miller, 1998), one query letter a row. A cell dies
/// when it lies more than `x_drop` below the best cell of the rows before it.
struct ExtensionJob {
  Ray query;
  Ray subject;
  ScoreRows rows;  ///< of the query's whole sequence
  GapCosts gaps;
  std::int32_t x_drop;
  bool wants_path;

  [[nodiscard]] const ScoreRow& row(std::size_t index) const {
    return rows.of(query.place(index), query[index]);
  }
};

/// Ends at the best cell; of equal cells, the earliest in the query, and then the earliest in the subject.
struct Extension {
  std::int32_t score = 0;
  std::uint32_t query_letters = 0;
  std::uint32_t subject_letters = 0;
  Path path;  ///< from the start outward
  bool operator==(const Extension&) const = default;
};

namespace reference {
Extension extend(const ExtensionJob& job);
}  // namespace reference

namespace cpu {
Extension extend(const ExtensionJob& job);
}  // namespace cpu

}  // namespace shardblast::kernels
