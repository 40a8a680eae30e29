#pragma once

#include <cstdint>
#include <optional>
#include <span>

#include "database/blast/deflines.hpp"
#include "database/blast/isam.hpp"
#include "database/blast/new_files.hpp"

namespace shardblast::blast {

/// The look-ups that the volumes of a version 5 database share.
class LookupWriter {
 public:
  /// `files` must outlive it.
  LookupWriter(NewFiles& files, bool has_own_ids);

  void add(const Deflines& deflines);
  /// Returns how many taxa there are.
  std::uint64_t finish(std::span<const std::uint64_t> volume_records);

 private:
  /// A file of the records' count, of where each one's list ends, and of the lists.
  class Lists {
   public:
    Lists(NewFiles& files, std::string_view kind, std::uint64_t unit);
    void add(std::string_view list);
    void finish(std::uint64_t records);

   private:
    BufferedFile ends_;
    BufferedFile lists_;
    std::uint64_t unit_;
  };

  std::uint64_t write_taxa();

  NewFiles& files_;
  std::uint64_t records_ = 0;
  Lists taxa_;
  std::optional<Lists> ids_;
  SortedPairs records_by_taxon_;
  SortedPairs records_by_id_;
};

}  // namespace shardblast::blast
