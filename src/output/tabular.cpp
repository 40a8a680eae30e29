// -outfmt 6, 7, 10 and 20: a line for each HSP.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "output/formats.hpp"
#include "output/tabular_columns.hpp"
#include "output/titles.hpp"

namespace shardblast {
namespace {

class TabularFormat final : public Format {
 public:
  TabularFormat(SearchSummary search, FormatKind kind, FormatWords words, const Notify& notify)
      : search_(std::move(search)),
        has_comments_(kind == FormatKind::kCommentedTable),
        has_heading_(kind == FormatKind::kHeadedCsv),
        delimiter_(kind == FormatKind::kCsv || has_heading_ ? "," : "\t") {
    constexpr std::string_view kKeyword = "delim=";
    if (!words.empty() && words.front().starts_with(kKeyword)) {
      if (words.front() != kKeyword) delimiter_ = words.front().substr(kKeyword.size());
      words = words.subspan(1);
    }
    columns_ = choose_columns(words, notify);
  }

  [[nodiscard]] bool needs_aligned_rows() const override {
    return std::ranges::any_of(columns_, &Column::needs_aligned_rows);
  }

  [[nodiscard]] std::string header() const override {
    if (!has_heading_) return "";
    std::vector<std::string_view> names(columns_.size());
    std::ranges::transform(columns_, names.begin(), &Column::name);
    return fmt::format("{}\n", fmt::join(names, delimiter_));
  }

  void format(const QueryReport& result, std::string& text) const override {
    if (has_comments_) text += comments(result);
    if (result.hits.empty()) return;
    const QueryNames query_names = name_query(search_, result);
    for (const Hit& hit : result.hits) {
      HitFacts facts{search_, result, query_names, hit};
      for (const Hsp& hsp : hit.hsps) {
        for (const Column* column : columns_) {
          if (column != columns_.front()) text += delimiter_;
          append_field(text, column->text(facts, hsp));
        }
        text += '\n';
      }
    }
    if (result.round.has_converged) text += kConvergedText;
  }

  [[nodiscard]] std::string footer(std::uint64_t queries) const override {
    return has_comments_ && queries > 0 ? fmt::format("# BLAST processed {} queries\n", queries) : "";
  }

 private:
  /// Quotes as CSV does. A field that opens with a quote would swallow the next ones.
  void append_field(std::string& text, const std::string& field) const {
    if (delimiter_ == "\t" || (field.find(delimiter_) == std::string::npos && !field.starts_with('"'))) {
      text += field;
      return;
    }
    text += '"';
    for (const char c : field) text.append(c == '"' ? 2 : 1, c);
    text += '"';
  }

  [[nodiscard]] std::string comments(const QueryReport& result) const {
    const std::string name = one_line(search_.inputs.subjects);
    std::string text = fmt::format(
        "# {}\n{}# Query: {}\n# Database: {}\n", search_.version_line(),
        search_.has_rounds() ? fmt::format("# Iteration: {}\n", result.round.number) : "",
        name_query(search_, result).defline,
        search_.inputs.subjects_are_a_file ? "User specified sequence set (Input: " + name + ")" : name);
    std::size_t lines = 0;
    for (const Hit& hit : result.hits) lines += hit.hsps.size();
    if (lines > 0) {
      std::vector<std::string_view> headings(columns_.size());
      std::ranges::transform(columns_, headings.begin(), &Column::heading);
      text += fmt::format("# Fields: {}\n", fmt::join(headings, ", "));
    }
    return text + fmt::format("# {} hits found\n", lines);
  }

  SearchSummary search_;
  bool has_comments_;
  bool has_heading_;
  std::string delimiter_;
  std::vector<const Column*> columns_;
};

}  // namespace

std::unique_ptr<Format> make_tabular_format(const SearchSummary& search, FormatKind kind, FormatWords words,
                                            const Notify& notify) {
  return std::make_unique<TabularFormat>(search, kind, words, notify);
}

}  // namespace shardblast
