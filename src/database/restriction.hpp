// What alias files leave of a volume.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "database/blast/alias.hpp"
#include "database/names/headers.hpp"
#include "database/volume.hpp"

namespace shardblast {

/// The lists of one alias file, in memory.
class AliasLists {
 public:
  explicit AliasLists(const blast::Alias& alias);

  [[nodiscard]] bool shows(const Header& header) const;
  /// Clears the bits of the chunk's records that it leaves out.
  void restrict(const Volume& volume, std::size_t chunk, std::vector<bool>& kept) const;

 private:
  struct IdList {
    std::string text;
    std::optional<KeySet> keys;
  };

  static void read_ids(const std::filesystem::path& path, IdList& list);

  std::uint64_t first_record_;
  std::uint64_t end_record_;
  std::optional<std::vector<bool>> records_;
  IdList gis_;
  IdList seq_ids_;
  std::optional<std::vector<TaxonId>> taxa_;
};

/// A record belongs if all the aliases on some way to its volume keep it. Without any way, all do.
class Restriction {
 public:
  using Way = std::vector<std::shared_ptr<const AliasLists>>;

  Restriction() = default;
  explicit Restriction(std::vector<Way> ways);

  [[nodiscard]] bool keeps_all() const { return ways_.empty(); }
  /// A bit for each of the chunk's records.
  [[nodiscard]] std::vector<bool> members(const Volume& volume, std::size_t chunk) const;
  /// Drops the headers that no way shows, unless that is all of them. Needs all parts.
  void drop_hidden(Description& description) const;

 private:
  std::vector<Way> ways_;
};

}  // namespace shardblast
