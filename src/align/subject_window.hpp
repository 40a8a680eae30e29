#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <utility>
#include <vector>

#include "kernels/extend/contract.hpp"

namespace shardblast {

/// A subject that may be a whole chromosome, read a part at a time.
class SubjectWindow {
 public:
  using Read = std::function<std::vector<Letter>(std::uint64_t first, std::uint64_t count)>;

  SubjectWindow(std::uint64_t length, Read read) : length_(length), read_(std::move(read)) {}
  /// The letters must outlive it.
  explicit SubjectWindow(Letters whole) : length_(whole.size()), whole_(whole) {}

  [[nodiscard]] std::uint64_t length() const { return length_; }

  /// Valid until the next call.
  Letters letters(std::uint64_t begin, std::uint64_t end) {
    constexpr std::uint64_t kAround = 2048;
    if (!read_) return whole_.subspan(begin, end - begin);
    if (begin < first_ || end > first_ + held_.size()) {
      first_ = begin - std::min(begin, kAround);
      held_ = read_(first_, std::min(end + kAround, length_) - first_);
    }
    return Letters(held_).subspan(begin - first_, end - begin);
  }

  /// At most `most` letters from `edge` on, or back from it.
  kernels::Ray ray(std::uint64_t edge, bool forward, std::uint64_t most) {
    const Letters part =
        forward ? letters(edge, std::min(edge + most, length_)) : letters(edge - std::min(edge, most), edge);
    return forward ? kernels::Ray::forward(part, 0) : kernels::Ray::backward(part, part.size());
  }

 private:
  std::uint64_t length_;
  Letters whole_;
  Read read_;
  std::uint64_t first_ = 0;
  std::vector<Letter> held_;
};

}  // namespace shardblast
