#include "database/blast/file_names.hpp"

#include <fmt/format.h>

#include <fstream>

#include "support/text.hpp"

namespace shardblast::blast {

namespace fs = std::filesystem;

fs::path Name::file(std::string_view kind) const {
  return fmt::format("{}.{}{}", path.string(), molecule == Molecule::kProtein ? 'p' : 'n', kind);
}

bool Name::has(std::string_view kind) const {
  std::error_code error;
  return fs::exists(file(kind), error);
}

bool Name::has_index() const {
  if (!has("in")) return false;
  std::string start(64, 0);
  std::ifstream(file("in")).read(start.data(), std::ssize(start));
  return !start.starts_with("This file marks a shardblast database");
}

std::vector<fs::path> Name::files() const {
  std::vector<fs::path> found;
  for (const std::string_view kind :
       split("al in hr sq db os ot tf to og js nd ni sd si hd hi pd pi td ti aa ab ac xm")) {
    if (has(kind)) found.push_back(file(kind));
  }
  return found;
}

fs::path volume_path(const fs::path& name, std::uint32_t volume, std::uint32_t volumes) {
  const std::size_t digits = std::max<std::size_t>(std::to_string(volumes - 1).size(), 2);
  return fmt::format("{}.{:0{}}", name.string(), volume, digits);
}

std::optional<Name> name_of_file(const fs::path& file) {
  const std::string ending = file.extension();
  if (ending != ".pin" && ending != ".pal" && ending != ".nin" && ending != ".nal") return std::nullopt;
  return Name{fs::path(file).replace_extension(),
              ending[1] == 'p' ? Molecule::kProtein : Molecule::kNucleotide};
}

}  // namespace shardblast::blast
