#pragma once

#include <string_view>
#include <vector>

namespace shardblast {

/// One of the tab-separated tables that are built into the program.
class Table {
 public:
  explicit Table(std::string_view text);

  class Row {
   public:
    Row(const Table& table, std::string_view line);
    [[nodiscard]] std::string_view text(std::string_view column) const;
    [[nodiscard]] double number(std::string_view column) const;
    [[nodiscard]] int integer(std::string_view column) const { return static_cast<int>(number(column)); }

   private:
    const Table* table_;
    std::vector<std::string_view> cells_;
  };

  /// The rows whose first cell is `key`.
  [[nodiscard]] std::vector<Row> rows(std::string_view key) const;
  /// The different first cells, in order.
  [[nodiscard]] std::vector<std::string_view> keys() const;

 private:
  std::vector<std::string_view> columns_;
  std::vector<std::string_view> lines_;
};

}  // namespace shardblast
