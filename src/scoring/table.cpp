#include "scoring/table.hpp"

#include <algorithm>

#include "support/text.hpp"

namespace shardblast {
namespace {
std::string_view key_of(std::string_view line) { return line.substr(0, line.find('\t')); }
}  // namespace

Table::Table(std::string_view text) : lines_(split(text, "\n")) {
  columns_ = split(lines_.front());
  lines_.erase(lines_.begin());
}

Table::Row::Row(const Table& table, std::string_view line) : table_(&table), cells_(split(line)) {}

std::string_view Table::Row::text(std::string_view column) const {
  return cells_.at(
      static_cast<std::size_t>(std::ranges::find(table_->columns_, column) - table_->columns_.begin()));
}

double Table::Row::number(std::string_view column) const { return to_number<double>(text(column)).value(); }

std::vector<Table::Row> Table::rows(std::string_view key) const {
  std::vector<Row> found;
  for (const std::string_view line : lines_) {
    if (key_of(line) == key) found.emplace_back(*this, line);
  }
  return found;
}

std::vector<std::string_view> Table::keys() const {
  std::vector<std::string_view> found;
  for (const std::string_view line : lines_) {
    if (found.empty() || found.back() != key_of(line)) found.push_back(key_of(line));
  }
  return found;
}

}  // namespace shardblast
