// From the names of -db to volumes.
#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "database/blast/alias.hpp"
#include "database/hdf5/file_names.hpp"

namespace shardblast {

/// An alias with the names that it lists, or a volume.
struct NameTree {
  std::filesystem::path name;
  std::shared_ptr<const blast::Alias> alias;
  std::vector<NameTree> listed;
  std::size_t volume = 0;  ///< among FoundDatabases::volumes
};

struct FoundVolume {
  std::filesystem::path name;
  std::optional<StoredName> stored;  ///< unless it is BLAST+'s
  /// The aliases above it, each time that it is named.
  std::vector<std::vector<std::shared_ptr<const blast::Alias>>> ways;
};

struct FoundDatabases {
  Molecule molecule = Molecule::kProtein;
  std::vector<NameTree> names;
  std::vector<FoundVolume> volumes;  ///< each once
  std::vector<std::string> warnings;
};

enum class Formats { kBoth, kOnlyBlast };

/// Notes the indexes and alias files that it meets, to tell whether a rebuild came between.
class Finder {
 public:
  explicit Finder(Formats formats = Formats::kBoth);

  /// If the whole is a database's name, blanks and all, it is that one. Each name is looked for as it stands,
  /// and then in the folders of BLASTDB. They are of the molecule wanted (by default proteins, where a name
  /// has both) unless only the other is there.
  FoundDatabases find(std::string_view names, std::optional<Molecule> wanted);

  /// Whether any of those files has been replaced since.
  [[nodiscard]] bool is_outdated() const;
  /// Whether a build of a name that it looked for is under way.
  [[nodiscard]] bool saw_a_build() const;

 private:
  using Aliases = std::vector<std::shared_ptr<const blast::Alias>>;

  [[nodiscard]] bool holds(const std::filesystem::path& name, Molecule molecule) const;
  std::optional<std::filesystem::path> locate(const std::filesystem::path& name, Molecule molecule);
  std::optional<Molecule> molecule_of(const std::string& name);
  NameTree add(const std::filesystem::path& name, Aliases& above, FoundDatabases& found);
  NameTree add_alias(const blast::Name& name, Aliases& above, FoundDatabases& found);
  FoundDatabases add_all(const std::vector<std::filesystem::path>& places, Molecule molecule);
  [[noreturn]] void explain_absence(const std::string& name, std::optional<Molecule> wanted) const;

  Formats formats_;
  std::vector<std::filesystem::path> folders_;
  std::vector<std::filesystem::path> tried_;
  std::vector<std::pair<std::filesystem::path, std::string>> generations_;
  std::map<std::string, std::size_t> volume_of_file_;
};

/// For -dbtype, since Finder::find() takes the other molecule where the wanted one is missing.
void require_molecule(const std::filesystem::path& name, Molecule found, std::optional<Molecule> wanted);

/// The names of the databases in a folder, in order.
std::vector<std::pair<std::filesystem::path, Molecule>> list_databases(const std::filesystem::path& folder,
                                                                       bool recursive);

}  // namespace shardblast
