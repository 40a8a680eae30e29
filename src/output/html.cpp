#include "output/html.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "output/markup.hpp"
#include "output/subject_names.hpp"

namespace shardblast {

std::string citation_link(std::string_view heading, std::string_view pubmed_id) {
  return fmt::format("<b><a href=\"https://pubmed.ncbi.nlm.nih.gov/{}/\">{}</a>:</b>\n", pubmed_id, heading);
}

HitLinks::HitLinks(const SearchSummary& search, const Hit& hit) {
  const std::optional<SeqId> id = name_headers(search, hit).front().id;
  if (!id) {
    anchor_ = search.inputs.subjects_are_a_file ? numbered_subject(hit.ordinal)
                                                : fmt::format("BL_ORD_ID:{}", hit.ordinal);
    return;
  }
  starts_with_id_ = true;
  anchor_ = percent_encoded(id->gi.empty() ? id->versioned : id->gi);
  if (id->is_local || id->text.starts_with("gnl|") || id->versioned == id->gi) return;
  url_ = fmt::format("https://www.ncbi.nlm.nih.gov/{}/{}",
                     search.database->index().molecule == Molecule::kProtein ? "protein" : "nucleotide",
                     percent_encoded(id->versioned));
}

std::string HitLinks::with_mark(std::string_view text, std::string_view mark) const {
  const std::size_t end = starts_with_id_ ? std::min(text.find(' '), text.size()) : 0;
  const std::string id = html_escaped(text.substr(0, end));
  return fmt::format("{}{}{}", url_.empty() ? id : fmt::format("<a href=\"{}\">{}</a>", url_, id), mark,
                     html_escaped(text.substr(end)));
}

std::string HitLinks::title(std::string_view text) const { return with_mark(text, ""); }

std::string HitLinks::score(std::string_view text) const {
  const std::size_t end = text.find_last_not_of(' ') + 1;
  return fmt::format("<a href=#{}>{}</a>{}", anchor_, text.substr(0, end), text.substr(end));
}

std::string HitLinks::heading(std::string_view text) const {
  return with_mark(text, fmt::format("<a name={}></a>{}", anchor_, starts_with_id_ ? "" : " "));
}

}  // namespace shardblast
