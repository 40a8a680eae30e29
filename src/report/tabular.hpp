#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "report/format.hpp"

namespace shardblast {

struct Column;

/// -outfmt 6.
class TabularFormat final : public Format {
 public:
  /// `specification` is the flag's value: "6", or "6" and column names.
  explicit TabularFormat(std::string_view specification);

  [[nodiscard]] bool needs_aligned_rows() const override;
  [[nodiscard]] std::string format(const QueryResult& result) const override;

  static std::string column_names();

 private:
  std::vector<const Column*> columns_;
};

}  // namespace shardblast
