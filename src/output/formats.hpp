// From the value of -outfmt to a Format.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string_view>

#include "output/format.hpp"
#include "output/search_summary.hpp"
#include "shardblast/writer.hpp"

namespace shardblast {

/// The values are those of -outfmt.
enum class FormatKind {
  kPairwise = 0,
  kAnchoredDots = 1,
  kAnchored = 2,
  kFlatDots = 3,
  kFlat = 4,
  kXml = 5,
  kTable = 6,
  kCommentedTable = 7,
  kSeqAnnot = 8,
  kCsv = 10,
  kArchive = 11,
  kJsonSeqAnnot = 12,
  kJsonFiles = 13,
  kXml2Files = 14,
  kJson = 15,
  kXml2 = 16,
  kSam = 17,
  kOrganisms = 18,
  kHeadedCsv = 20,
};

/// Whether it lists the subjects, and then shows alignments.
constexpr bool is_report(FormatKind kind) { return kind <= FormatKind::kFlat; }
constexpr bool has_file_for_each_query(FormatKind kind) {
  return kind == FormatKind::kJsonFiles || kind == FormatKind::kXml2Files;
}

/// Refuses a format that is not supported, or not for this program.
FormatKind format_kind(std::string_view outfmt, Program program);

/// Whether the header names every query, which SearchInputs::for_each_query must then give.
bool lists_queries(std::string_view outfmt);

/// Null if the format shows none.
std::shared_ptr<const TaxonNames> load_taxon_names(const FormatOptions& options, const Database& database,
                                                   const Notify& notify);

/// `notify` is told of words in `outfmt` that mean nothing.
std::unique_ptr<Format> make_format(const FormatOptions& options, Program program,
                                    const SearchSummary& search, const Notify& notify);

/// Those after the format's number.
using FormatWords = std::span<const std::string_view>;

std::unique_ptr<Format> make_pairwise_format(const SearchSummary& search, FormatKind kind,
                                             const FormatOptions& layout);
std::unique_ptr<Format> make_xml_format(const SearchSummary& search);
std::unique_ptr<Format> make_tabular_format(const SearchSummary& search, FormatKind kind, FormatWords words,
                                            const Notify& notify);
std::unique_ptr<Format> make_output2_format(const SearchSummary& search, FormatKind kind);
std::unique_ptr<Format> make_seq_annot_format(const SearchSummary& search, FormatKind kind);
std::unique_ptr<Format> make_archive_format(const SearchSummary& search);
std::unique_ptr<Format> make_organism_format(const SearchSummary& search);
std::unique_ptr<Format> make_sam_format(const SearchSummary& search, FormatWords words, const Notify& notify);

}  // namespace shardblast
