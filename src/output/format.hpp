#pragma once

#include <cstdint>
#include <string>

#include "output/report.hpp"

namespace shardblast {

/// An -outfmt. A result is the header, each query's text in order, and the footer. A query's text depends on
/// nothing but that query, so results can be formatted in parallel, resumed, and made in parts.
class Format {
 public:
  virtual ~Format() = default;

  [[nodiscard]] virtual bool needs_aligned_rows() const = 0;
  [[nodiscard]] virtual bool shows_masks() const { return false; }
  [[nodiscard]] virtual std::string header() const { return {}; }
  /// Appends to `text`, which may be written out and emptied whenever the format turns to another hit.
  virtual void format(const QueryReport& result, std::string& text) const = 0;
  [[nodiscard]] virtual std::string footer(std::uint64_t /*queries*/) const { return {}; }
};

}  // namespace shardblast
