#include "output/asn1_ids.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "output/query_names.hpp"
#include "output/subject_names.hpp"
#include "support/text.hpp"

namespace shardblast::asn {
namespace {

struct Archive {
  std::string_view label;
  std::string_view choice;
};

constexpr auto kArchives = std::to_array<Archive>({{"gb", "genbank"},
                                                   {"emb", "embl"},
                                                   {"dbj", "ddbj"},
                                                   {"ref", "other"},
                                                   {"sp", "swissprot"},
                                                   {"tr", "swissprot"},
                                                   {"pir", "pir"},
                                                   {"prf", "prf"},
                                                   {"tpg", "tpg"},
                                                   {"tpe", "tpe"},
                                                   {"tpd", "tpd"},
                                                   {"gpp", "gpipe"},
                                                   {"nat", "named-annot-track"}});

Value number_of(std::string_view digits) { return integer(to_number<std::int64_t>(digits).value_or(0)); }

Value tag_of(std::string_view text) {
  const int number = to_number<int>(text).value_or(-1);
  return number >= 0 && std::to_string(number) == text ? named("id", integer(number))
                                                       : named("str", string(std::string(text)));
}

Value id_in_archive(const IdPart& part) {
  const std::string_view accession = without_version(part.fields[0]);
  Value id = fields();
  if (!part.fields[1].empty()) id.add(named("name", string(std::string(part.fields[1]))));
  if (!accession.empty()) id.add(named("accession", string(std::string(accession))));
  if (part.kind == "tr") id.add(named("release", string("unreviewed")));
  if (accession != part.fields[0])
    id.add(named("version", number_of(part.fields[0].substr(accession.size() + 1))));
  return id;
}

Value id_of(const IdPart& part) {
  const auto text = [&](std::size_t at) { return string(std::string(part.fields.at(at))); };
  if (const auto* archive = std::ranges::find(kArchives, part.kind, &Archive::label);
      archive != kArchives.end())
    return named(archive->choice, id_in_archive(part));
  if (part.kind == "lcl") return named("local", tag_of(part.fields[0]));
  if (part.kind == "gnl")
    return named("general", fields(named("db", text(0)), named("tag", tag_of(part.fields[1]))));
  if (part.kind == "pat") {
    return named("patent",
                 fields(named("seqid", number_of(part.fields[2])),
                        named("cit", fields(named("country", text(0)), named("id number", text(1))))));
  }
  if (part.kind == "pdb") {
    Value id = fields(named("mol", text(0)));
    if (part.fields[1].size() == 1) id.add(named("chain", integer(part.fields[1].front())));
    if (!part.fields[1].empty()) id.add(named("chain-id", text(1)));
    return named("pdb", std::move(id));
  }
  if (part.kind == "gim") return named("giim", fields(named("id", number_of(part.fields[0]))));
  return named(part.kind == "gi" ? "gi" : (part.kind == "bbs" ? "gibbsq" : "gibbmt"),
               number_of(part.fields[0]));
}

Value ids_of(const std::string& labelled) {
  Value ids = list();
  for (const IdPart& part : split_ids(labelled)) ids.add(id_of(part));
  if (ids.items.empty()) ids.add(named("local str", string(labelled)));
  return ids;
}

std::string text_at(const Value& value, std::string_view path) {
  const Value* found = value.find(path);
  return found != nullptr ? found->text : "";
}

}  // namespace

Value ids_of_query(const SearchSummary& search, const QueryReport& query) {
  const QueryNames names = name_query(search, query);
  return ids_of(names.parsed ? names.parsed->labelled() : fmt::format("lcl|{}", names.id));
}

Value ids_of_subject(const SearchSummary& search, const Hit& hit) {
  if (const std::optional<SeqId> id = name_headers(search, hit).front().id) return ids_of(id->labelled());
  return ids_of(search.inputs.subjects_are_a_file ? fmt::format("lcl|{}", numbered_subject(hit.ordinal))
                                                  : fmt::format("gnl|BL_ORD_ID|{}", hit.ordinal));
}

std::string id_text(const Value& id) {
  const Value& body = id.item(0);
  if (const auto* archive = std::ranges::find(kArchives, id.text, &Archive::choice);
      archive != kArchives.end()) {
    const std::string version = text_at(body, "version");
    return fmt::format("{}|{}{}{}|{}", archive->label, text_at(body, "accession"), version.empty() ? "" : ".",
                       version, text_at(body, "name"));
  }
  if (id.text == "local") return fmt::format("lcl|{}", body.item(0).text);
  if (id.text == "general") return fmt::format("gnl|{}|{}", body.at("db").text, body.at("tag").item(0).text);
  if (id.text == "patent") {
    return fmt::format("pat|{}|{}|{}", body.at("cit country").text, body.at("cit id").item(0).text,
                       body.at("seqid").text);
  }
  if (id.text == "pdb") {
    std::string chain = text_at(body, "chain-id");
    if (const Value* code = body.find("chain"); chain.empty() && code != nullptr && code->integer() > ' ')
      chain.push_back(static_cast<char>(code->integer()));
    return fmt::format("pdb|{}|{}", body.at("mol").text, chain);
  }
  if (id.text == "giim") return fmt::format("gim|{}", body.at("id").text);
  return fmt::format("{}|{}", id.text == "gi" ? "gi" : (id.text == "gibbsq" ? "bbs" : "bbm"), body.text);
}

}  // namespace shardblast::asn
