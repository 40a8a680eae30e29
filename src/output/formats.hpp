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
  kXml = 5,
  kTable = 6,
  kCommentedTable = 7,
  kCsv = 10,
  kJson = 15,
  kSam = 17,
  kHeadedCsv = 20,
};

/// Refuses a format that is not supported, or not for this program.
FormatKind format_kind(std::string_view outfmt, Program program);

/// `notify` is told of words in `outfmt` that mean nothing.
std::unique_ptr<Format> make_format(const FormatOptions& options, Program program,
                                    const SearchSummary& search, const Notify& notify);

/// Those after the format's number.
using FormatWords = std::span<const std::string_view>;

std::unique_ptr<Format> make_pairwise_format(const SearchSummary& search, const FormatOptions& layout);
std::unique_ptr<Format> make_xml_format(const SearchSummary& search);
std::unique_ptr<Format> make_tabular_format(const SearchSummary& search, FormatKind kind, FormatWords words,
                                            const Notify& notify);
std::unique_ptr<Format> make_json_format(const SearchSummary& search);
std::unique_ptr<Format> make_sam_format(const SearchSummary& search, FormatWords words, const Notify& notify);

}  // namespace shardblast
