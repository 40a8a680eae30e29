// What a database's files are called.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "shardblast/options.hpp"

namespace shardblast {

/// The first database of a name has files that end in .h5. One of the other molecule, made later, has files
/// that end in .prot.h5 or .nucl.h5.
struct StoredName {
  std::filesystem::path name;
  std::string ending = ".h5";
};

constexpr Molecule other_than(Molecule molecule) {
  return molecule == Molecule::kProtein ? Molecule::kNucleotide : Molecule::kProtein;
}
constexpr const char* dbtype_of(Molecule molecule) {
  return molecule == Molecule::kProtein ? "prot" : "nucl";
}

std::filesystem::path index_path(const StoredName& name);
std::filesystem::path data_file_path(const StoredName& name, std::uint64_t id);
std::filesystem::path lock_path(const std::filesystem::path& name);

/// The database of this name and molecule, if there is one.
std::optional<StoredName> find_stored(const std::filesystem::path& name, Molecule molecule);
/// That one, or else a place that leaves the other molecule's alone.
StoredName name_to_write(const std::filesystem::path& name, Molecule molecule);
/// The database whose index this would be.
std::optional<StoredName> name_of_index(const std::filesystem::path& file);

/// The data files and unfinished files that are there, whether or not an index lists them.
std::vector<std::filesystem::path> files_named_for(const StoredName& name);
/// Every file that a build of this name may write or remove, or that holds the other molecule.
std::vector<std::filesystem::path> all_files_of(const std::filesystem::path& name);

}  // namespace shardblast
