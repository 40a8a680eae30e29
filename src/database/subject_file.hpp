#pragma once

#include <filesystem>
#include <memory>

#include "database/database.hpp"

namespace shardblast {

/// For -subject: a database made in the temporary folder, whose files are already unlinked. With
/// `lcase_masking`, its letters in lower case are its masks.
std::unique_ptr<Database> open_subject_file(const std::filesystem::path& sequences, Molecule molecule,
                                            const Notify& notify, bool lcase_masking = false);

}  // namespace shardblast
