#include "database/blast/metadata.hpp"

#include <nlohmann/json.hpp>

namespace shardblast::blast {

std::string metadata_text(const Metadata& metadata) {
  using Json = nlohmann::ordered_json;
  Json json{{"version", "1.2"},
            {"dbname", metadata.name.path.filename().string()},
            {"dbtype", metadata.name.molecule == Molecule::kProtein ? "Protein" : "Nucleotide"},
            {"db-version", metadata.version},
            {"description", metadata.title},
            {"number-of-letters", metadata.totals.letters},
            {"number-of-sequences", metadata.totals.records},
            {"last-updated", metadata.created.substr(0, metadata.created.find('Z'))},
            {"number-of-volumes", metadata.volumes}};
  if (metadata.taxa > 1) json["number-of-taxids"] = metadata.taxa;
  std::uint64_t total = 0;
  std::uint64_t scanned = 0;
  std::vector<std::string> names;
  for (const auto& [name, bytes] : metadata.files) {
    total += bytes;
    if (name.ends_with("in") || name.ends_with("sq") || name.ends_with(".h5")) scanned += bytes;
    names.push_back(name);
  }
  json["bytes-total"] = total;
  json["bytes-to-cache"] = scanned;
  json["files"] = names;
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
}

}  // namespace shardblast::blast
