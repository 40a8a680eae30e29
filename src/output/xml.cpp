// -outfmt 5: BLAST XML.
#include <fmt/format.h>

#include <algorithm>
#include <iterator>

#include "output/formats.hpp"
#include "output/markup.hpp"
#include "output/numbers.hpp"
#include "output/query_names.hpp"
#include "output/subject_names.hpp"

namespace shardblast {
namespace {

/// Writes a parent's simple children, whose names start with its own. Values must be escaped already.
struct Children {
  std::string& text;
  std::string_view parent;
  std::size_t indent;

  void operator()(std::string_view name, const auto& value) const {
    fmt::format_to(std::back_inserter(text), "{0:{1}}<{2}_{3}>{4}</{2}_{3}>\n", "", indent, parent, name,
                   value);
  }
  void operator()(std::string_view name, double value) const { (*this)(name, fmt::format("{:g}", value)); }
};

class XmlFormat final : public Format {
 public:
  explicit XmlFormat(SearchSummary search) : search_(std::move(search)) {}

  [[nodiscard]] bool needs_aligned_rows() const override { return true; }
  /// As in BLAST+, bases print as they are.
  [[nodiscard]] bool shows_masks() const override { return !search_.aligns_bases; }

  void format(const QueryReport& result, std::string& text) const override {
    if (result.ordinal == 0 && result.round.number <= 1) text += preamble(result);
    text += "<Iteration>\n";
    const Children add{text, "Iteration", 2};
    add("iter-num", search_.has_rounds() ? result.round.number : result.ordinal + 1);
    add_query(add, result);
    text += "<Iteration_hits>\n";
    for (std::size_t at = 0; at < result.hits.size(); ++at) add_hit(text, result, result.hits[at], at + 1);
    text += "</Iteration_hits>\n";
    add_statistics(text, result);
    if (result.hits.empty()) add("message", "No hits found");
    text += "</Iteration>\n";
  }

  [[nodiscard]] std::string footer(std::uint64_t queries) const override {
    return (queries == 0 ? preamble({}) : "") + "</BlastOutput_iterations>\n</BlastOutput>\n\n";
  }

 private:
  /// It names the first query, so it cannot be the header.
  [[nodiscard]] std::string preamble(const QueryReport& first) const {
    std::string text =
        "<?xml version=\"1.0\"?>\n<!DOCTYPE BlastOutput PUBLIC \"-//NCBI//NCBI BlastOutput/EN\" "
        "\"http://www.ncbi.nlm.nih.gov/dtd/NCBI_BlastOutput.dtd\">\n<BlastOutput>\n";
    const Children add{text, "BlastOutput", 2};
    add("program", search_.program);
    add("version", search_.version_line());
    add("reference", xml_escaped(search_.reference()));
    add("db", search_.inputs.subjects_are_a_file ? "" : xml_escaped(search_.inputs.subjects));
    add_query(add, first);
    text += "  <BlastOutput_param>\n    <Parameters>\n";
    const Children parameter{text, "Parameters", 6};
    if (!search_.aligns_bases) parameter("matrix", search_.matrix);
    parameter("expect", search_.evalue);
    if (search_.aligns_bases) {
      parameter("sc-match", search_.reward);
      parameter("sc-mismatch", search_.penalty);
    }
    parameter("gap-open", search_.gaps.open);
    parameter("gap-extend", search_.gaps.extend);
    parameter("filter", search_.filter());
    return text + "    </Parameters>\n  </BlastOutput_param>\n<BlastOutput_iterations>\n";
  }

  void add_query(const Children& add, const QueryReport& query) const {
    const QueryNames names = name_query(search_, query);
    add("query-ID", xml_escaped(names.id));
    add("query-def", names.title.empty() ? "No definition line" : xml_escaped(names.title));
    add("query-len", search_.searched_length(query));
  }

  void add_hit(std::string& text, const QueryReport& result, const Hit& hit, std::size_t number) const {
    const SubjectNames names = name_subject(search_, hit);
    text += "<Hit>\n";
    const Children add{text, "Hit", 2};
    add("num", number);
    add("id", xml_escaped(names.hit_id));
    add("def", xml_escaped(names.hit_def));
    add("accession", xml_escaped(names.hit_accession));
    add("len", hit.length);
    text += "  <Hit_hsps>\n";
    for (std::size_t at = 0; at < hit.hsps.size(); ++at) add_hsp(text, result, hit.hsps[at], at + 1);
    text += "  </Hit_hsps>\n</Hit>\n";
  }

  void add_hsp(std::string& text, const QueryReport& result, const Hsp& hsp, std::size_t number) const {
    text += "    <Hsp>\n";
    const Children add{text, "Hsp", 6};
    add("num", number);
    add("bit-score", hsp.bit_score);
    add("score", hsp.score);
    add("evalue", reported_evalue(hsp.evalue));
    // Only blastn shows a strand by the order of its ends.
    const bool swaps_subject = search_.translates_subject && hsp.subject_frame < 0;
    add("query-from", std::min(hsp.query_start, hsp.query_end));
    add("query-to", std::max(hsp.query_start, hsp.query_end));
    add("hit-from", swaps_subject ? hsp.subject_end : hsp.subject_start);
    add("hit-to", swaps_subject ? hsp.subject_start : hsp.subject_end);
    add("query-frame", search_.aligns_bases || search_.translates_query ? hsp.query_frame : 0);
    add("hit-frame", search_.aligns_bases || search_.translates_subject ? hsp.subject_frame : 0);
    add("identity", hsp.identities);
    add("positive", hsp.positives);
    add("gaps", hsp.gaps);
    add("align-len", hsp.length);
    add("qseq", search_.masked_row(result, hsp, MaskedAs::kX));
    add("hseq", hsp.subject_row);
    add("midline", search_.midline(hsp));
    text += "    </Hsp>\n";
  }

  void add_statistics(std::string& text, const QueryReport& result) const {
    const EffectiveSpace space = search_.effective_space(result);
    text += "  <Iteration_stat>\n    <Statistics>\n";
    const Children add{text, "Statistics", 6};
    add("db-num", search_.totals.records);
    add("db-len", search_.totals.letters);
    add("hsp-len", space.edge);
    add("eff-space", fmt::format("{:.0f}", space.cells));
    add("kappa", fmt::format("{:.15g}", search_.gapped_for(result).k));
    add("lambda", fmt::format("{:.15g}", search_.gapped.lambda));
    add("entropy", fmt::format("{:.15g}", search_.gapped.entropy));
    text += "    </Statistics>\n  </Iteration_stat>\n";
  }

  SearchSummary search_;
};

}  // namespace

std::unique_ptr<Format> make_xml_format(const SearchSummary& search) {
  return std::make_unique<XmlFormat>(search);
}

}  // namespace shardblast
