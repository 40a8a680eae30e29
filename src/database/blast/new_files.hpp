// The files of a database that is being written. They get their names together, at the end.
#pragma once

#include <cstdint>
#include <deque>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "database/blast/file_names.hpp"
#include "support/buffered_file.hpp"
#include "support/pending_file.hpp"

namespace shardblast::blast {

/// The caller holds the name's BuildLock.
class NewFiles {
 public:
  /// Of a volume; none for what all share.
  using Owner = std::optional<std::uint32_t>;

  /// Clears what a killed build has left.
  explicit NewFiles(Name name);

  [[nodiscard]] const Name& name() const { return name_; }
  /// With more than one volume, each has a number.
  [[nodiscard]] Name name_of(Owner owner) const;

  /// Where to write it.
  const std::filesystem::path& add(Owner owner, std::string_view kind);
  BufferedFile open(Owner owner, std::string_view kind) { return {add(owner, kind), name_.file(kind)}; }
  void write(Owner owner, std::string_view kind, std::string_view bytes);

  struct Listed {
    std::string name;
    std::uint64_t bytes;
  };
  [[nodiscard]] std::vector<Listed> list() const;

  /// Replaces any database of the name and molecule, and says whether there was one. The old indexes go first
  /// and the new ones come last, so a reader whose indexes stay in place has opened files that belong
  /// together.
  bool publish();

 private:
  struct Entry {
    Owner owner;
    std::string kind;
  };

  Name name_;
  std::uint32_t volumes_ = 0;
  std::vector<Entry> entries_;
  std::deque<PendingFile> files_;
};

/// Every file that a build of this name would remove.
std::vector<std::filesystem::path> replaced_files(const Name& name);

}  // namespace shardblast::blast
