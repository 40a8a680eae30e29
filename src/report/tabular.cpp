#include "report/tabular.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "report/numbers.hpp"
#include "sequence/alphabet.hpp"
#include "support/fail.hpp"
#include "support/text.hpp"

namespace shardblast {

struct Column {
  struct Row {
    const QueryResult& query;
    const Hit& hit;
    const Hsp& hsp;
  };

  std::string_view name;
  std::string (*text)(const Row&);
  bool needs_aligned_rows = false;
};

namespace {

using Row = Column::Row;

std::string query_id(const Row& row) {
  const std::string_view id = identifier(row.query.title);
  return id.empty() ? fmt::format("Query_{}", row.query.ordinal + 1) : std::string(id);
}

std::string subject_id(const Row& row) {
  const std::string_view id = identifier(row.hit.title);
  return id.empty() ? fmt::format("Subject_{}", row.hit.ordinal + 1) : std::string(id);
}

double percent(std::uint64_t part, std::uint64_t whole) {
  return 100.0 * static_cast<double>(part) / static_cast<double>(whole);
}

template <auto Member>
std::string hsp_number(const Row& row) {
  return std::to_string(row.hsp.*Member);
}

constexpr std::string_view kStandard =
    "qaccver saccver pident length mismatch gapopen qstart qend sstart send evalue bitscore";

constexpr auto kColumns = std::to_array<Column>({
    {"qseqid", query_id},
    {"qacc", query_id},
    {"qaccver", query_id},
    {"qlen", [](const Row& row) { return std::to_string(row.query.length); }},
    {"sseqid", subject_id},
    {"sacc", subject_id},
    {"saccver", subject_id},
    {"slen", [](const Row& row) { return std::to_string(row.hit.length); }},
    {"qstart", hsp_number<&Hsp::query_start>},
    {"qend", hsp_number<&Hsp::query_end>},
    {"sstart", hsp_number<&Hsp::subject_start>},
    {"send", hsp_number<&Hsp::subject_end>},
    {"qseq", [](const Row& row) { return row.hsp.query_row; }, true},
    {"sseq", [](const Row& row) { return row.hsp.subject_row; }, true},
    {"evalue", [](const Row& row) { return format_evalue(row.hsp.evalue); }},
    {"bitscore", [](const Row& row) { return format_bit_score(row.hsp.bit_score); }},
    {"score", hsp_number<&Hsp::score>},
    {"length", hsp_number<&Hsp::length>},
    {"pident",
     [](const Row& row) { return fmt::format("{:.3f}", percent(row.hsp.identities, row.hsp.length)); }},
    {"nident", hsp_number<&Hsp::identities>},
    {"mismatch",
     [](const Row& row) { return std::to_string(row.hsp.length - row.hsp.identities - row.hsp.gaps); }},
    {"positive", hsp_number<&Hsp::positives>},
    {"gapopen", hsp_number<&Hsp::gap_opens>},
    {"gaps", hsp_number<&Hsp::gaps>},
    {"ppos",
     [](const Row& row) { return fmt::format("{:.2f}", percent(row.hsp.positives, row.hsp.length)); }},
});

}  // namespace

TabularFormat::TabularFormat(std::string_view specification) {
  std::vector<std::string_view> words = split(specification);
  if (words.empty() || words.front() != "6") {
    fail(Fault::kInput, "-outfmt '{}' is not supported; use 6, alone or with column names", specification);
  }
  if (words.size() == 1) words.emplace_back("std");
  for (const std::string_view word : std::span(words).subspan(1)) {
    for (const std::string_view name : split(word == "std" ? kStandard : word)) {
      const auto* column = std::ranges::find(kColumns, name, &Column::name);
      if (column == kColumns.end())
        fail(Fault::kInput, "-outfmt has no column '{}'; there are: {}", name, column_names());
      if (std::ranges::count(columns_, column) == 0) columns_.push_back(column);
    }
  }
}

std::string TabularFormat::column_names() {
  std::string names = "std";
  for (const Column& column : kColumns) names.append(" ").append(column.name);
  return names;
}

bool TabularFormat::needs_aligned_rows() const {
  return std::ranges::any_of(columns_, &Column::needs_aligned_rows);
}

std::string TabularFormat::format(const QueryResult& result) const {
  std::string text;
  for (const Hit& hit : result.hits) {
    for (const Hsp& hsp : hit.hsps) {
      for (const Column* column : columns_) text.append(column->text({result, hit, hsp})).push_back('\t');
      text.back() = '\n';
    }
  }
  return text;
}

}  // namespace shardblast
