// -outfmt 15: BLAST JSON, in one file.
#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "output/formats.hpp"
#include "output/numbers.hpp"
#include "output/subject_names.hpp"
#include "output/titles.hpp"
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

class JsonFormat final : public Format {
 public:
  explicit JsonFormat(SearchSummary search) : search_(std::move(search)) {}

  [[nodiscard]] bool needs_aligned_rows() const override { return true; }
  [[nodiscard]] bool shows_masks() const override { return true; }

  [[nodiscard]] std::string header() const override { return "{\n\"BlastOutput2\": [\n"; }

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
    if (result.ordinal > 0 || result.round.number > 1) text += ",\n";
    // The hits are put in one by one, as all of them may not fit in memory.
    constexpr std::string_view kHits = R"("hits": [)";
    std::string whole = dump({{"report", std::move(report)}});
    // A query's rounds are the elements of one list.
    if (result.round.number > 1) whole.erase(0, whole.rfind("\n        {\n", whole.rfind(kHits)) + 1);
    if (!result.round.is_last) whole.erase(whole.rfind("\n      ]"));
    const std::size_t start = whole.rfind(kHits);
    const std::string new_line = whole.substr(whole.rfind('\n', start), start - whole.rfind('\n', start));
    text.append(whole, 0, start + kHits.size());
    for (std::size_t at = 0; at < result.hits.size(); ++at) {
      const std::string hit = dump(describe_hit(result, result.hits[at], at + 1));
      if (at > 0) text += ',';
      for (const std::string_view line : split(hit, "\n")) text.append(new_line).append("  ").append(line);
    }
    if (!result.hits.empty()) text += new_line;
    text.append(whole, start + kHits.size()).append(result.round.is_last ? "\n" : "");
  }

  [[nodiscard]] std::string footer(std::uint64_t /*queries*/) const override { return "]\n}\n"; }

 private:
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
    Json json{{"query_id", numbered_query(result.ordinal)}};
    if (!result.title.empty()) json["query_title"] = query_title(result);
    json["query_len"] = search_.searched_length(result);
    if (!result.masks.empty()) json["query_masking"] = describe_masks(result);
    json["hits"] = Json::array();
    const EffectiveSpace space = search_.effective_space(result);
    constexpr double kLargestInteger = 1.8e19;
    json["stat"] = {{"db_num", search_.database->index().records()},
                    {"db_len", search_.database->index().letters()},
                    {"hsp_len", space.edge},
                    {"eff_space", static_cast<std::uint64_t>(std::min(space.cells, kLargestInteger))},
                    {"kappa", search_.gapped_for(result).k},
                    {"lambda", search_.gapped.lambda},
                    {"entropy", search_.gapped.entropy}};
    if (result.hits.empty()) json["message"] = "No hits found";
    return json;
  }

  [[nodiscard]] Json describe_hit(const QueryReport& result, const Hit& hit, std::size_t number) const {
    const SubjectNames names = name_subject(search_, hit);
    Json description{{"id", names.hit_id}};
    if (!search_.inputs.subjects_are_a_file) description["accession"] = names.hit_accession;
    description["title"] = names.hit_def;
    Json json{{"num", number}, {"description", Json::array({description})}, {"len", hit.length}};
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
};

}  // namespace

std::unique_ptr<Format> make_json_format(const SearchSummary& search) {
  return std::make_unique<JsonFormat>(search);
}

}  // namespace shardblast
