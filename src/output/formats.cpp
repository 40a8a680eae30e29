#include "output/formats.hpp"

#include <algorithm>

#include "support/fail.hpp"
#include "support/text.hpp"

namespace shardblast {
namespace {

/// Scripts break long lists of columns over lines.
std::vector<std::string_view> words_of(std::string_view outfmt) { return split(outfmt, " \t\r\n"); }

FormatKind kind_of(std::string_view outfmt) {
  const std::vector<std::string_view> words = words_of(outfmt);
  const int number = words.empty() ? -1 : to_number<int>(words.front()).value_or(-1);
  if (number < 0 || number == 9 || number == 19 || number > 20)
    fail(Fault::kInput, "-outfmt '{}' is not supported; these are: 0 to 8, 10 to 18, and 20", outfmt);
  return static_cast<FormatKind>(number);
}

}  // namespace

FormatKind format_kind(std::string_view outfmt, Program program) {
  const FormatKind kind = kind_of(outfmt);
  if (kind == FormatKind::kSam && program != Program::kBlastn)
    fail(Fault::kInput, "-outfmt 17 (SAM) is only for blastn");
  return kind;
}

bool lists_queries(std::string_view outfmt) {
  return kind_of(outfmt) == FormatKind::kSam && std::ranges::count(words_of(outfmt), "SR") == 0;
}

std::shared_ptr<const TaxonNames> load_taxon_names(const FormatOptions& options, const Database& database,
                                                   const Notify& notify) {
  const FormatKind kind = kind_of(options.outfmt);
  const auto has = [&](std::string_view word) { return options.outfmt.find(word) != std::string::npos; };
  if (kind == FormatKind::kOrganisms || has("name") || has("kingdom"))
    return std::make_shared<TaxonNames>(options.taxonomy, database, notify);
  // These show names if there are any, and lack nothing without them.
  if (kind < FormatKind::kJsonFiles || kind > FormatKind::kXml2 || !database.index().has(kHasTaxa))
    return nullptr;
  return std::make_shared<TaxonNames>(options.taxonomy, database, [](std::string_view) {});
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
  if (kind == kArchive && search.has_rounds())
    fail(Fault::kInput, "-outfmt 11 cannot hold the rounds of psiblast; -out_pssm saves its profile");
  if (kind == kArchive) return make_archive_format(search);  // it holds every column
  if (!rest.empty()) notify(fmt::format("warning: -outfmt {} has no columns to choose", words.front()));
  if (is_report(kind)) return make_pairwise_format(search, kind, options);
  if (kind == kSeqAnnot || kind == kJsonSeqAnnot) return make_seq_annot_format(search, kind);
  if (kind == kOrganisms) return make_organism_format(search);
  return kind == kXml ? make_xml_format(search) : make_output2_format(search, kind);
}

}  // namespace shardblast
