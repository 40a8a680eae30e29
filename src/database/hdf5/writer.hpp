#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "database/hdf5/format.hpp"
#include "database/hdf5/index.hpp"
#include "shardblast/options.hpp"

namespace shardblast {

struct BuildOptions {
  std::vector<std::filesystem::path> inputs;
  std::filesystem::path database;
  Molecule molecule = Molecule::kProtein;
  std::string title;
  std::optional<std::uint64_t> chunk_letters;
  /// Adds volumes to an existing database, whose title stays unless one is given.
  bool append = false;
  std::optional<std::uint64_t> host_memory;
  std::uint64_t volume_bytes = std::uint64_t{32} << 30;
  Notify notify = [](std::string_view) {};
  /// Headers start with NCBI's identifiers.
  bool parse_seqids = false;
  /// Called for each record in turn, empty ones too. It may change the title, and may list a taxon for each
  /// of the title's headers.
  std::function<void(std::string& title, std::vector<TaxonId>& taxa)> describe = [](auto&, auto&) {};
  /// Called when the input has ended. If it throws, no database appears.
  std::function<void()> check_input = [] {};
};

/// A database of the same name stays whole until the new one is complete, and is then replaced.
Index build_database(const BuildOptions& options);

}  // namespace shardblast
