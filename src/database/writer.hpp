#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>

#include "database/index.hpp"
#include "shardblast/options.hpp"

namespace shardblast {

struct BuildOptions {
  std::filesystem::path input;
  std::filesystem::path database;
  Molecule molecule = Molecule::kProtein;
  std::string title;
  std::optional<std::uint64_t> chunk_letters;
  std::uint64_t volume_bytes = std::uint64_t{32} << 30;
  Notify notify = [](std::string_view) {};
};

/// A database of the same name stays whole until the new one is complete, and is then replaced.
Index build_database(const BuildOptions& options);

}  // namespace shardblast
