#include "output/formats.hpp"

#include "support/fail.hpp"
#include "support/text.hpp"

namespace shardblast {
namespace {

/// Scripts break long lists of columns over lines.
std::vector<std::string_view> words_of(std::string_view outfmt) { return split(outfmt, " \t\r\n"); }

FormatKind kind_of(std::string_view outfmt) {
  using enum FormatKind;
  const std::vector<std::string_view> words = words_of(outfmt);
  for (const FormatKind kind : {kPairwise, kXml, kTable, kCommentedTable, kCsv, kJson, kSam, kHeadedCsv}) {
    if (!words.empty() && to_number<int>(words.front()) == static_cast<int>(kind)) return kind;
  }
  fail(Fault::kInput, "-outfmt '{}' is not supported; these are: 0 5 6 7 10 15 17 20", outfmt);
}

}  // namespace

FormatKind format_kind(std::string_view outfmt, Program program) {
  const FormatKind kind = kind_of(outfmt);
  if (kind == FormatKind::kSam && program != Program::kBlastn)
    fail(Fault::kInput, "-outfmt 17 (SAM) is only for blastn");
  return kind;
}

std::unique_ptr<Format> make_format(const FormatOptions& options, Program program,
                                    const SearchSummary& search, const Notify& notify) {
  using enum FormatKind;
  const FormatKind kind = format_kind(options.outfmt, program);
  if (options.line_length == 0)
    fail(Fault::kInput, "-line_length cannot be '0'; it takes a whole number of 1 or more");
  const std::vector<std::string_view> words = words_of(options.outfmt);
  const FormatWords rest = std::span(words).subspan(1);
  if (kind == kTable || kind == kCommentedTable || kind == kCsv || kind == kHeadedCsv)
    return make_tabular_format(search, kind, rest, notify);
  if (kind == kSam) return make_sam_format(search, rest, notify);
  if (!rest.empty()) notify(fmt::format("warning: -outfmt {} has no columns to choose", words.front()));
  if (kind == kPairwise) return make_pairwise_format(search, options);
  return kind == kXml ? make_xml_format(search) : make_json_format(search);
}

}  // namespace shardblast
