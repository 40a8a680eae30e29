// A volume of a BLAST+ database, of version 4 or 5, read in place.
#pragma once

#include <memory>
#include <optional>

#include "database/blast/file_names.hpp"
#include "database/volume.hpp"

namespace shardblast::blast {

/// See read_deflines() for `membership_bit`. A `mask` that the volume lacks masks nothing.
std::unique_ptr<Volume> open_volume(const Name& name, std::uint32_t membership_bit,
                                    const std::optional<SubjectMask>& mask);

}  // namespace shardblast::blast
