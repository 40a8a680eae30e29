// -html: what turns the reports of formats 0 to 4 into a web page.
#pragma once

#include <string>
#include <string_view>

#include "output/report.hpp"
#include "output/search_summary.hpp"

namespace shardblast {

inline constexpr std::string_view kPageStart =
    "<HTML>\n<HEAD><TITLE>BLAST Search Results</TITLE></HEAD>\n"
    "<BODY BGCOLOR=\"#FFFFFF\" LINK=\"#0000FF\" VLINK=\"#660099\" ALINK=\"#660099\">\n<PRE>\n\n";
inline constexpr std::string_view kPageEnd = "</PRE>\n</BODY>\n</HTML>\n";

/// A heading that leads to a paper.
std::string citation_link(std::string_view heading, std::string_view pubmed_id);

/// The links of one hit. They take plain text, and give HTML.
class HitLinks {
 public:
  HitLinks(const SearchSummary& search, const Hit& hit);

  /// Its line in the list of subjects: a public accession leads to NCBI's record.
  [[nodiscard]] std::string title(std::string_view text) const;
  /// Leads to its alignments.
  [[nodiscard]] std::string score(std::string_view text) const;
  /// Its title above those.
  [[nodiscard]] std::string heading(std::string_view text) const;

 private:
  [[nodiscard]] std::string with_mark(std::string_view text, std::string_view mark) const;

  std::string anchor_;
  std::string url_;
  bool starts_with_id_ = false;
};

}  // namespace shardblast
