// What the commands that write a database share.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "cli/flags/flags.hpp"
#include "database/description.hpp"
#include "shardblast/options.hpp"

namespace shardblast::cli {

struct InputRequest {
  std::vector<std::filesystem::path> inputs;
  Molecule molecule = Molecule::kProtein;
  bool parse_seqids = false;
  TaxonId taxid = 0;
  std::optional<std::filesystem::path> taxid_map;
};

FlagGroup input_flags(InputRequest& request);

/// For -dbtype. `guess` is one of its values if the target is optional.
Take molecule_into(Molecule& target);
Take molecule_into(std::optional<Molecule>& target);

/// Gives those that are empty their defaults.
void name_after_input(const InputRequest& request, std::filesystem::path& database, std::string* title);
void make_folder_of(const std::filesystem::path& database);

/// Writes lines to the file, or for "-" to standard output.
Notify open_log(const std::filesystem::path& path);

}  // namespace shardblast::cli
