// -outfmt 13 to 16: BLAST JSON, and XML2, which holds the same.
#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "output/formats.hpp"
#include "output/markup.hpp"
#include "output/numbers.hpp"
#include "output/query_names.hpp"
#include "output/subject_names.hpp"
#include "output/titles.hpp"
#include "output/xml2.hpp"
#include "support/text.hpp"

namespace shardblast {
namespace {

using Json = nlohmann::ordered_json;

std::string dump(const Json& json) { return json.dump(2, ' ', false, Json::error_handler_t::replace); }

double six_digits(double value) { return to_number<double>(fmt::format("{:g}", value)).value_or(0); }

/// As in BLAST+: from 0, without the minus frames, and up to the first base of the last codon.
Json describe_masks(const QueryReport& result) {
  Json json = Json::array();
  for (const auto& [frame, ranges] : result.masks) {
    if (frame < 0) continue;
    for (const Range& range : ranges)
      json.push_back({{"from", range.first - 1}, {"to", range.last - (frame == 0 ? 1 : 3)}});
  }
  return json;
}

std::string xml_start(std::string_view root) {
  return fmt::format("<?xml version=\"1.0\"?>\n<{}\n    {}\n    {}\n    {}\n>\n", root, kXml2Namespace,
                     kXml2Instance, kXml2Schema);
}

class Output2Format final : public Format {
 public:
  Output2Format(SearchSummary search, FormatKind kind)
      : search_(std::move(search)),
        is_xml_(kind == FormatKind::kXml2 || kind == FormatKind::kXml2Files),
        has_files_(has_file_for_each_query(kind)) {}

  [[nodiscard]] bool needs_aligned_rows() const override { return true; }
  [[nodiscard]] bool shows_masks() const override { return true; }

  [[nodiscard]] std::string header() const override {
    if (has_files_) return "";
    return is_xml_ ? xml_start("BlastXML2") : "{\n\"BlastOutput2\": [\n";
  }

  void format(const QueryReport& result, std::string& text) const override {
    Json report{{"program", search_.program},
                {"version", search_.version_line()},
                {"reference", one_line(search_.reference())},
                {"search_target", target()},
                {"params", parameters()}};
    if (search_.has_rounds()) {
      report["results"]["iterations"].push_back(
          {{"iter_num", result.round.number}, {"search", describe_query(result)}});
    } else if (search_.inputs.subjects_are_a_file) {
      report["results"]["bl2seq"].push_back(describe_query(result));
    } else {
      report["results"]["search"] = describe_query(result);
    }
    const ProfileRound& round = result.round;
    if (round.number > 1 || (result.ordinal > 0 && !has_files_)) text += is_xml_ ? "\n" : ",\n";
    std::string document = print_document(std::move(report));
    if (search_.has_rounds()) keep_part_of_round(document, round);
    add_document(text, document, is_xml_ ? "" : ",", result.hits.size(), [&](std::size_t at) {
      const Json hit = describe_hit(result, result.hits[at], at + 1);
      return is_xml_ ? to_xml2("Hit", hit) : dump(hit);
    });
    if (has_files_ && round.is_last) text += kEndOfDocument;
  }

  [[nodiscard]] std::string footer(std::uint64_t /*queries*/) const override {
    if (has_files_) return "";
    return is_xml_ ? "</BlastXML2>\n" : "]\n}\n";
  }

 private:
  [[nodiscard]] std::string print_document(Json report) const {
    const Json output{{"report", std::move(report)}};
    if (!is_xml_) return dump(has_files_ ? Json{{"BlastOutput2", output}} : output) + "\n";
    std::string text = to_xml2("BlastOutput2", output);
    return has_files_ ? xml_start("BlastOutput2") + text.substr(text.find('\n') + 1) : text;
  }

  /// A query's rounds are the elements of one list: the first opens its document, and the last closes it.
  void keep_part_of_round(std::string& document, const ProfileRound& round) const {
    const std::size_t number = document.find(is_xml_ ? " <iter-num>" : R"( "iter_num":)");
    const std::size_t start = document.rfind('\n', document.rfind('\n', number) - 1);
    const std::string margin = document.substr(start, document.find_first_not_of(' ', start + 1) - start);
    if (!round.is_last)
      document.erase(document.find('\n', document.find(margin + (is_xml_ ? "</" : "}"), start) + 1));
    if (round.number > 1) document.erase(0, start + 1);
  }

  [[nodiscard]] Json target() const {
    if (!search_.inputs.subjects_are_a_file) return {{"db", search_.inputs.subjects}};
    Json subjects;
    for (std::uint64_t ordinal = 0; ordinal < search_.database->index().records(); ++ordinal)
      subjects.push_back(numbered_subject(ordinal));
    return {{"subjects", std::move(subjects)}};
  }

  [[nodiscard]] Json parameters() const {
    Json json;
    if (!search_.aligns_bases) json["matrix"] = search_.matrix;
    json["expect"] = search_.evalue;
    if (search_.aligns_bases) {
      json["sc_match"] = search_.reward;
      json["sc_mismatch"] = search_.penalty;
    }
    if (search_.has_gaps) {
      json["gap_open"] = search_.gaps.open;
      json["gap_extend"] = search_.gaps.extend;
    }
    json["filter"] = search_.filter();
    if (!search_.aligns_bases && search_.has_gaps) json["cbs"] = static_cast<int>(search_.composition);
    if (search_.translates_query) json["query_gencode"] = search_.query_gencode;
    if (search_.translates_subject) json["db_gencode"] = search_.db_gencode;
    return json;
  }

  [[nodiscard]] Json describe_query(const QueryReport& result) const {
    const QueryNames names = name_query(search_, result);
    Json json{{"query_id", names.id}};
    if (!names.title.empty()) json["query_title"] = names.title;
    json["query_len"] = search_.searched_length(result);
    if (Json masks = describe_masks(result); is_xml_ ? !masks.empty() : !result.masks.empty())
      json["query_masking"] = std::move(masks);
    json["hits"] = Json::array();
    if (!result.hits.empty()) json["hits"].push_back(nullptr);  // prints as kHole
    const EffectiveSpace space = search_.effective_space(result);
    constexpr double kLargestInteger = 1.8e19;
    json["stat"] = {{"db_num", search_.totals.records},
                    {"db_len", search_.totals.letters},
                    {"hsp_len", space.edge},
                    {"eff_space", static_cast<std::uint64_t>(std::min(space.cells, kLargestInteger))},
                    {"kappa", search_.gapped_for(result).k},
                    {"lambda", search_.gapped.lambda},
                    {"entropy", search_.gapped.entropy}};
    if (result.hits.empty()) json["message"] = "No hits found";
    return json;
  }

  [[nodiscard]] Json describe_header(const Hit& hit, const HeaderNames& header) const {
    const SubjectNames names = header.id ? SubjectNames() : name_subject(search_, hit);
    Json json{{"id", header.id ? header.id->text : names.hit_id}};
    if (header.id || !search_.inputs.subjects_are_a_file)
      json["accession"] = header.id ? hit_accession(*header.id) : names.hit_accession;
    json["title"] = header.title;
    if (header.taxon == 0) return json;
    json["taxid"] = header.taxon;
    const std::string name =
        search_.inputs.taxon_names ? search_.inputs.taxon_names->of(header.taxon).scientific : "N/A";
    if (name != "N/A") json["sciname"] = one_line(name);
    return json;
  }

  [[nodiscard]] Json describe_hit(const QueryReport& result, const Hit& hit, std::size_t number) const {
    Json json{{"num", number}};
    for (const HeaderNames& header : name_headers(search_, hit))
      json["description"].push_back(describe_header(hit, header));
    json["len"] = hit.length;
    Json& hsps = json["hsps"];
    for (const Hsp& hsp : hit.hsps) hsps.push_back(describe_hsp(result, hsp, hsps.size() + 1));
    return json;
  }

  [[nodiscard]] Json describe_hsp(const QueryReport& result, const Hsp& hsp, std::size_t number) const {
    Json json{{"num", number},
              {"bit_score", six_digits(hsp.bit_score)},
              {"score", hsp.score},
              {"evalue", six_digits(reported_evalue(hsp.evalue))},
              {"identity", hsp.identities}};
    if (!search_.aligns_bases) json["positive"] = hsp.positives;
    const auto add_side = [&](const std::string& side, std::uint64_t start, std::uint64_t end, int frame,
                              bool is_translated) {
      json[side + "_from"] = is_translated ? std::min(start, end) : start;
      json[side + "_to"] = is_translated ? std::max(start, end) : end;
      if (search_.aligns_bases) json[side + "_strand"] = frame < 0 ? "Minus" : "Plus";
      if (is_translated) json[side + "_frame"] = frame;
    };
    add_side("query", hsp.query_start, hsp.query_end, hsp.query_frame, search_.translates_query);
    add_side("hit", hsp.subject_start, hsp.subject_end, hsp.subject_frame, search_.translates_subject);
    json["align_len"] = hsp.length;
    json["gaps"] = hsp.gaps;
    json["qseq"] = search_.masked_row(result, hsp, MaskedAs::kLower);
    json["hseq"] = hsp.subject_row;
    json["midline"] = search_.midline(hsp);
    return json;
  }

  SearchSummary search_;
  bool is_xml_;
  bool has_files_;
};

}  // namespace

std::unique_ptr<Format> make_output2_format(const SearchSummary& search, FormatKind kind) {
  return std::make_unique<Output2Format>(search, kind);
}

}  // namespace shardblast
