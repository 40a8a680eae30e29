#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "database/description.hpp"
#include "database/hdf5/stored_index.hpp"
#include "shardblast/options.hpp"

namespace shardblast {

class Database;

struct BuildOptions {
  std::vector<std::filesystem::path> inputs;
  std::filesystem::path database;
  Molecule molecule = Molecule::kProtein;
  std::string title;
  std::optional<std::uint64_t> chunk_letters;
  /// Adds data files to an existing database. Its title stays unless one is given, and so does parse_seqids.
  bool append = false;
  std::optional<std::uint64_t> host_memory;
  std::uint64_t held_bytes = 0;  ///< the part of it that the caller uses
  std::uint64_t file_bytes = std::uint64_t{32} << 30;
  Notify notify = [](std::string_view) {};
  /// Headers start with NCBI's identifiers.
  bool parse_seqids = false;
  bool masks_lower_case = false;
  /// See StoredIndex.
  std::string source_stamps;
  /// If not null, it takes the place of `inputs`.
  const Database* source = nullptr;
  /// Called for each record in turn, empty ones too, with its title. It may add taxa.
  std::function<void(Description&)> describe = [](Description&) {};
};

/// A database of the same name and molecule stays whole until the new one is complete, and is then replaced.
/// Waits for any other build of that name.
StoredIndex build_database(const BuildOptions& options);

}  // namespace shardblast
