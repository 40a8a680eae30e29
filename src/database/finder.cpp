#include "database/finder.hpp"

#include <fmt/ranges.h>
#include <sys/stat.h>

#include <algorithm>
#include <array>

#include "database/blast/staleness.hpp"
#include "database/hdf5/stored_index.hpp"
#include "database/search_path.hpp"
#include "sequence/word_lines.hpp"
#include "support/fail.hpp"
#include "support/sort_unique.hpp"

namespace shardblast {
namespace {

namespace fs = std::filesystem;

constexpr std::array kMolecules{Molecule::kProtein, Molecule::kNucleotide};

/// The same for all names of a file, and different for each file that has had a name.
std::string generation_of(const fs::path& path) {
  struct stat status{};
  if (::stat(path.c_str(), &status) != 0) return "";
  return fmt::format("{} {} {} {}", status.st_dev, status.st_ino, status.st_ctim.tv_sec,
                     status.st_ctim.tv_nsec);
}

}  // namespace

Finder::Finder(Formats formats) : formats_(formats), folders_(blastdb_folders()) {
  folders_.emplace(folders_.begin());
}

bool Finder::holds(const fs::path& name, Molecule molecule) const {
  const blast::Name own{name, molecule};
  return own.has("al") || own.has_index() || (formats_ == Formats::kBoth && find_stored(name, molecule));
}

std::optional<fs::path> Finder::locate(const fs::path& name, Molecule molecule) {
  for (const fs::path& folder : folders_) {
    if (holds(tried_.emplace_back(folder / name), molecule)) return tried_.back();
  }
  return std::nullopt;
}

/// Of the nearest database of this name.
std::optional<Molecule> Finder::molecule_of(const std::string& name) {
  for (const fs::path& folder : folders_) {
    tried_.push_back(folder / name);
    for (const Molecule molecule : kMolecules) {
      if (holds(folder / name, molecule)) return molecule;
    }
  }
  return std::nullopt;
}

// NOLINTBEGIN(misc-no-recursion): aliases name aliases, and a circle is refused
NameTree Finder::add_alias(const blast::Name& name, Aliases& above, FoundDatabases& found) {
  constexpr std::size_t kDeepest = 32;
  constexpr std::size_t kMostNames = 200'000;
  if (above.size() == kDeepest || generations_.size() > kMostNames)
    fail(Fault::kDatabase, "{} leads to too many alias files",
         above.empty() ? name.path.string() : above.front()->file.string());
  generations_.emplace_back(name.file("al"), generation_of(name.file("al")));
  NameTree tree{name.path, std::make_shared<const blast::Alias>(blast::read_alias(name))};
  above.push_back(tree.alias);
  for (const std::string& listed : tree.alias->dblist) {
    std::optional<fs::path> place = tried_.emplace_back(name.path.parent_path() / listed);
    if (!holds(*place, name.molecule)) place = locate(listed, name.molecule);
    if (!place) {
      fail(Fault::kDatabase, "Could not find volume or alias file ({}) referenced in alias file ({})",
           shown(listed), tree.alias->file.string());
    }
    tree.listed.push_back(add(*place, above, found));
  }
  above.pop_back();
  return tree;
}

NameTree Finder::add(const fs::path& name, Aliases& above, FoundDatabases& found) {
  const blast::Name own{name, found.molecule};
  // An alias may restrict the volume that has its own name.
  const bool is_within = std::ranges::any_of(above, [&](const auto& alias) {
    std::error_code error;
    return fs::equivalent(alias->file, own.file("al"), error);
  });
  const bool is_alias = own.has("al") && !is_within;
  std::optional<StoredName> stored =
      formats_ == Formats::kBoth ? find_stored(name, found.molecule) : std::nullopt;
  if (stored && (is_alias || own.has_index()) && !blast::is_current_copy(own, *stored)) {
    found.warnings.push_back(
        fmt::format("warning: BLAST+'s database {} is newer than {}, and is read in its place", name.string(),
                    index_path(*stored).string()));
    stored.reset();
  }
  if (is_alias && !stored) return add_alias(own, above, found);
  if (!stored && !own.has_index())
    fail(Fault::kDatabase, "the alias file {} leads back to itself", own.file("al").string());

  const fs::path index = stored ? index_path(*stored) : own.file("in");
  const std::string& generation = generations_.emplace_back(index, generation_of(index)).second;
  const auto [known, is_new] = volume_of_file_.try_emplace(generation, found.volumes.size());
  if (is_new) found.volumes.push_back({name, stored});
  found.volumes[known->second].ways.push_back(above);
  return {.name = name, .volume = known->second};
}
// NOLINTEND(misc-no-recursion)

FoundDatabases Finder::add_all(const std::vector<fs::path>& places, Molecule molecule) {
  FoundDatabases found{molecule};
  volume_of_file_.clear();
  for (const fs::path& place : places) {
    Aliases above;
    const std::size_t volumes = found.volumes.size();
    NameTree tree = add(place, above, found);
    const auto is_same = [&](const NameTree& other) {
      return tree.alias ? other.name == place : !other.alias && other.volume == tree.volume;
    };
    if (found.volumes.size() > volumes || std::ranges::none_of(found.names, is_same))
      found.names.push_back(std::move(tree));
  }
  return found;
}

/// In BLAST+'s words, which callers look for.
void Finder::explain_absence(const std::string& name, std::optional<Molecule> wanted) const {
  if (std::error_code error; formats_ == Formats::kBoth && (fs::exists(index_path({name}), error) || error)) {
    static_cast<void>(read_index({name}));  // says why it cannot
    fail(Fault::kDatabase, "{} is damaged: it holds neither proteins nor nucleotides",
         index_path({name}).string());
  }
  std::error_code error;
  std::vector<std::string> folders(folders_.begin(), folders_.end());
  folders.front() = fs::current_path(error);
  const bool is_marked =
      std::ranges::any_of(kMolecules, [&](Molecule each) { return blast::Name{name, each}.has("in"); });
  fail(Fault::kDatabase, "No alias or index file found for {} database [{}] in search path [{}::]{}",
       wanted == Molecule::kProtein ? "protein" : "nucleotide", name, fmt::join(folders, ":"),
       is_marked ? "; its files only mark a database whose .h5 files are missing, so make it again" : "");
}

FoundDatabases Finder::find(std::string_view names, std::optional<Molecule> wanted) {
  std::vector<std::string> words = split_names(names);
  if (words.empty()) fail(Fault::kInput, "-db needs a database's name");
  if (words.front() != names && molecule_of(std::string(names))) words = {std::string(names)};
  const Molecule first = wanted ? *wanted : molecule_of(words.front()).value_or(Molecule::kProtein);
  for (const Molecule molecule : {first, other_than(first)}) {
    std::vector<fs::path> places;
    for (const std::string& word : words) {
      if (const auto place = locate(word, molecule)) places.push_back(*place);
    }
    if (places.size() == words.size()) return add_all(places, molecule);
  }
  for (const std::string& name : words) {
    if (!molecule_of(name)) explain_absence(name, wanted);
  }
  fail(Fault::kDatabase, "{} cannot be used together: some hold proteins and others nucleotides",
       fmt::join(words, " and "));
}

bool Finder::is_outdated() const {
  return std::ranges::any_of(generations_,
                             [](const auto& each) { return generation_of(each.first) != each.second; });
}

bool Finder::saw_a_build() const {
  return std::ranges::any_of(tried_,
                             [](const fs::path& name) { return !generation_of(lock_path(name)).empty(); });
}

void require_molecule(const fs::path& name, Molecule found, std::optional<Molecule> wanted) {
  if (wanted && found != wanted) fail(Fault::kDatabase, "{} has the other -dbtype", name.string());
}

std::vector<std::pair<fs::path, Molecule>> list_databases(const fs::path& folder, bool recursive) {
  std::vector<std::pair<fs::path, Molecule>> listed;
  std::error_code error;
  for (fs::recursive_directory_iterator file(folder, fs::directory_options::skip_permission_denied, error),
       end;
       !error && file != end; file.increment(error)) {
    if (!recursive) file.disable_recursion_pending();
    if (const auto stored = name_of_index(file->path()))
      listed.emplace_back(stored->name, read_index(*stored).molecule);
    if (const auto name = blast::name_of_file(file->path()); name && (name->has("al") || name->has_index()))
      listed.emplace_back(name->path, name->molecule);
  }
  if (error) fail(Fault::kInput, "cannot list {}: {}", folder.string(), error.message());
  sort_unique(listed);
  return listed;
}

}  // namespace shardblast
