#include "database/search_path.hpp"

#include <algorithm>
#include <cstdlib>
#include <iomanip>
#include <optional>
#include <sstream>

#include "database/hdf5/format.hpp"
#include "support/fail.hpp"
#include "support/text.hpp"

namespace shardblast {
namespace {

namespace fs = std::filesystem;

std::optional<fs::path> find_database(const fs::path& name) {
  std::error_code error;
  if (fs::exists(index_path(name), error)) return name;
  for (const fs::path& folder : folders_in("BLASTDB")) {
    if (fs::exists(index_path(folder / name), error)) return folder / name;
  }
  return std::nullopt;
}

/// Says what to do about a database in BLAST+'s own format.
void refuse_blast_database(const std::string& name) {
  std::vector<fs::path> folders = folders_in("BLASTDB");
  folders.emplace_back();
  for (const fs::path& folder : folders) {
    for (const char* ending : {".pin", ".pal", ".nin", ".nal"}) {
      if (std::error_code error; fs::exists(folder / (name + ending), error))
        fail(Fault::kDatabase, "{0} is a BLAST+ database; convert it with 'shardblast import -db {0}'", name);
    }
  }
}

}  // namespace

std::vector<fs::path> folders_in(const char* variable) {
  const char* value = std::getenv(variable);
  const auto folders = split(value != nullptr ? value : "", ":");
  return {folders.begin(), folders.end()};
}

std::vector<fs::path> find_databases(std::string_view names) {
  if (const auto whole = find_database(names)) return {*whole};
  std::vector<fs::path> found;
  std::istringstream words{std::string(names)};
  for (std::string name; words >> std::quoted(name);) {
    const std::optional<fs::path> place = find_database(name);
    if (!place) refuse_blast_database(name);
    const fs::path path = place.value_or(name);  // opening a missing one says why
    const auto is_same = [&](const fs::path& other) {
      std::error_code error;
      return fs::equivalent(index_path(path), index_path(other), error);
    };
    if (std::ranges::none_of(found, is_same)) found.push_back(path);
  }
  if (found.empty()) fail(Fault::kInput, "-db needs a database's name");
  return found;
}

}  // namespace shardblast
