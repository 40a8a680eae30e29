#include "database/subject_file.hpp"

#include <cstdlib>

#include "database/hdf5/writer.hpp"
#include "support/fail.hpp"

namespace shardblast {
namespace {

class TemporaryFolder {
 public:
  TemporaryFolder() {
    std::error_code error;
    std::string name = std::filesystem::temp_directory_path(error) / "shardblast-XXXXXX";
    if (error) fail(Fault::kOutput, "-subject needs a temporary folder; check TMPDIR: {}", error.message());
    if (::mkdtemp(name.data()) == nullptr)
      fail(Fault::kOutput, "cannot create {}: {}", name, system_reason());
    path_ = name;
  }
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;
  ~TemporaryFolder() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
  }

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_;
};

}  // namespace

std::unique_ptr<Database> open_subject_file(const std::filesystem::path& sequences, Molecule molecule,
                                            const Notify& notify) {
  const TemporaryFolder folder;
  const std::filesystem::path name = folder.path() / "subjects";
  build_database(
      {.inputs = {sequences}, .database = name, .molecule = molecule, .title = sequences, .notify = notify});
  return std::make_unique<Database>(name);
}

}  // namespace shardblast
