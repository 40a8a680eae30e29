// -outfmt 8 and 12: a Seq-annot for each query that has hits, in ASN.1 or in JSON.
#include <algorithm>
#include <nlohmann/json.hpp>

#include "output/formats.hpp"
#include "output/markup.hpp"
#include "output/seq_align.hpp"
#include "output/titles.hpp"

namespace shardblast {
namespace {

using Json = nlohmann::ordered_json;
using asn::named;

// NOLINTNEXTLINE(misc-no-recursion)
Json to_json(const asn::Value& value) {
  using enum asn::Kind;
  if (value.kind == kString) return value.text;
  if (value.kind == kInteger || value.kind == kReal) return Json::parse(value.text);
  if (value.kind == kWord && (value.text == "TRUE" || value.text == "FALSE")) return value.text == "TRUE";
  if (value.kind == kWord) return value.text == kHole ? Json() : Json(value.text);
  Json json = value.kind == kList ? Json::array() : Json::object();
  for (const asn::Value& item : value.kind == kNamed ? std::span(&value, 1) : std::span(value.items)) {
    if (value.kind == kList) {
      json.push_back(to_json(item));
      continue;
    }
    std::string key = item.text;
    std::ranges::replace(key, '-', '_');
    json[key] = to_json(item.item(0));
  }
  return json;
}

asn::Value note(const char* type, std::string label, asn::Value data) {
  asn::Value field =
      asn::fields(named("label str", asn::string(std::move(label))), named("data", std::move(data)));
  return named("user",
               asn::fields(named("type str", asn::string(type)), named("data", asn::list(std::move(field)))));
}

class SeqAnnotFormat final : public Format {
 public:
  SeqAnnotFormat(SearchSummary search, FormatKind kind)
      : search_(std::move(search)), is_json_(kind == FormatKind::kJsonSeqAnnot), document_(document()) {}

  [[nodiscard]] bool needs_aligned_rows() const override { return true; }

  void format(const QueryReport& result, std::string& text) const override {
    if (result.hits.empty()) return;
    add_document(text, document_, ",", result.hits.size(), [&](std::size_t at) {
      std::string aligns;
      for (const asn::Value& align : asn::seq_aligns(search_, result, result.hits[at], asn::Detail::kBlasts))
        aligns.append(aligns.empty() ? "" : ",\n").append(print(align));
      return aligns;
    });
  }

 private:
  [[nodiscard]] std::string print(const asn::Value& value) const {
    return is_json_ ? to_json(value).dump(2, ' ', false, Json::error_handler_t::replace) : asn::print(value);
  }

  [[nodiscard]] std::string document() const {
    const bool has_database = !search_.inputs.subjects_are_a_file;
    const int translated = (search_.translates_query ? 1 : 0) + (search_.translates_subject ? 2 : 0);
    asn::Value notes = asn::list(
        note("Hist Seqalign", "Hist Seqalign", named("bool", asn::boolean(true))),
        note("Blast Type", std::string(search_.program),
             named("int", asn::integer(search_.aligns_bases ? 1 : 2 + translated))),
        note("Blast Database Title", has_database ? one_line(search_.database->index().title) : "n/a",
             named("bool", asn::boolean(search_.database->index().molecule == Molecule::kNucleotide &&
                                        has_database))));
    asn::Value annot =
        asn::fields(named("desc", std::move(notes)), named("data align", asn::list(asn::word(kHole))));
    return print(named(is_json_ ? "Seq-annot" : "Seq-annot ::=", std::move(annot))) + "\n";
  }

  SearchSummary search_;
  bool is_json_;
  std::string document_;
};

}  // namespace

std::unique_ptr<Format> make_seq_annot_format(const SearchSummary& search, FormatKind kind) {
  return std::make_unique<SeqAnnotFormat>(search, kind);
}

}  // namespace shardblast
