#pragma once

#include <filesystem>
#include <memory>

#include "database/database.hpp"

namespace shardblast {

/// For -subject: a database made in the temporary folder, whose files are already unlinked.
std::unique_ptr<Database> open_subject_file(const std::filesystem::path& sequences, Molecule molecule,
                                            const Notify& notify);

}  // namespace shardblast
