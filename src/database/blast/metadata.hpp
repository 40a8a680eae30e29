// A database's summary in JSON: NAME.pjs, and what blastdbcmd -metadata prints.
#pragma once

#include <cstdint>
#include <span>
#include <string>

#include "database/blast/new_files.hpp"
#include "database/selection.hpp"

namespace shardblast::blast {

struct Metadata {
  Name name;
  std::uint64_t version;
  std::string title;
  Totals totals;
  std::string created;
  std::uint64_t volumes;
  std::uint64_t taxa;  ///< 1 or less is not shown
  std::span<const NewFiles::Listed> files;
};

std::string metadata_text(const Metadata& metadata);

}  // namespace shardblast::blast
