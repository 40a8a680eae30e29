#include "support/pending_file.hpp"

#include <fcntl.h>

#include <random>

#include "support/fail.hpp"

namespace shardblast {

namespace fs = std::filesystem;

PendingFile::PendingFile(const fs::path& destination)
    : file_(fmt::format("{}.{:08x}.partial", destination.string(), std::random_device()())) {
  File(path(), O_WRONLY | O_CREAT | O_EXCL, Fault::kInput, destination.string()).close();
}

void PendingFile::publish(const fs::path& name) const {
  File(path(), O_WRONLY, Fault::kOutput, name.string()).sync();
  std::error_code error;
  if (const auto replaced = fs::status(name, error); fs::is_regular_file(replaced)) {
    fs::permissions(path(), replaced.permissions(), error);  // a file system may have none
  }
  fs::rename(path(), name, error);
  if (error) fail(Fault::kOutput, "cannot create {}: {}", name.string(), error.message());
  File(fs::absolute(name).parent_path(), O_RDONLY | O_DIRECTORY, Fault::kOutput).sync();
}

}  // namespace shardblast
