// What a BLAST+ database's files are called.
#pragma once

#include <filesystem>
#include <optional>
#include <string_view>
#include <vector>

#include "shardblast/options.hpp"

namespace shardblast::blast {

/// A volume, or an alias.
struct Name {
  std::filesystem::path path;
  Molecule molecule;

  /// Such as NAME.pin for "in".
  [[nodiscard]] std::filesystem::path file(std::string_view kind) const;
  [[nodiscard]] bool has(std::string_view kind) const;
  /// False for the line of text that the makeblastdb link once left under an index's name.
  [[nodiscard]] bool has_index() const;
  /// The files of this very name that are there.
  [[nodiscard]] std::vector<std::filesystem::path> files() const;
};

/// NAME.00, NAME.01 and so on: as wide as the last, since volumes are read in the order of their names.
std::filesystem::path volume_path(const std::filesystem::path& name, std::uint32_t volume,
                                  std::uint32_t volumes);

/// The name whose index or alias file this would be.
std::optional<Name> name_of_file(const std::filesystem::path& file);

}  // namespace shardblast::blast
