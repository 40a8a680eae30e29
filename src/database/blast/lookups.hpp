// A volume's indexes of identifiers and taxa. Each may be missing, as when only some files were copied; its
// headers are then read instead.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "database/blast/index_file.hpp"
#include "database/description.hpp"
#include "database/names/key_set.hpp"
#include "support/lazy.hpp"

namespace shardblast::blast {

class Lookups {
 public:
  /// The header must outlive it.
  Lookups(const Name& volume, const IndexHeader& header);

  /// What the volumes of a version 5 database share.
  [[nodiscard]] const Name& shared() const { return shared_; }
  /// False only if the volume is known to have none.
  [[nodiscard]] bool may_have_taxa() const;
  /// As Volume::find(), for the whole volume.
  [[nodiscard]] KeySet::Found find(const KeySet& keys) const;
  /// Each record's taxa, in no order of headers. False if they are not listed.
  bool read_taxa(std::uint64_t first, std::span<const std::uint64_t> records,
                 std::span<Description> descriptions) const;

 private:
  /// Where the volume starts among the records of the shared files, if they know it.
  [[nodiscard]] std::optional<std::uint64_t> first_shared_record() const;
  [[nodiscard]] KeySet::Found find_in_tables(const KeySet& keys) const;

  Name volume_;
  const IndexHeader& header_;
  Name shared_;
  Lazy<std::optional<std::uint64_t>> first_shared_record_;
};

}  // namespace shardblast::blast
