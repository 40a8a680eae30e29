// -subject_loc: the same part of each of a file's sequences.
#pragma once

#include <memory>

#include "database/database.hpp"

namespace shardblast {

/// A database of those parts, with the same ordinals, titles and masks.
std::unique_ptr<Database> open_subject_parts(const Database& whole, Range range);

}  // namespace shardblast
