#include "database/subject_file.hpp"

#include "database/hdf5/writer.hpp"
#include "support/temporary_folder.hpp"

namespace shardblast {

std::unique_ptr<Database> open_subject_file(const std::filesystem::path& sequences, Molecule molecule,
                                            const Notify& notify, bool lcase_masking) {
  const TemporaryFolder folder;
  const std::filesystem::path name = folder.path() / "subjects";
  build_database({.inputs = {sequences},
                  .database = name,
                  .molecule = molecule,
                  .title = sequences,
                  .notify = notify,
                  .masks_lower_case = lcase_masking});
  return std::make_unique<Database>(name, molecule);
}

}  // namespace shardblast
