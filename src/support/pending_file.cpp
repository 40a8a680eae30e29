#include "support/pending_file.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <random>

#include "support/fail.hpp"

namespace shardblast {
namespace {

namespace fs = std::filesystem;

std::array<std::atomic<const char*>, 16> pending_paths;

bool is_standard_output(const fs::path& path) {
  struct stat named{};
  struct stat output{};
  return path == "-" || (::stat(path.c_str(), &named) == 0 && ::fstat(STDOUT_FILENO, &output) == 0 &&
                         named.st_dev == output.st_dev && named.st_ino == output.st_ino);
}

}  // namespace

PendingFile::PendingFile(const fs::path& destination)
    : path_(fmt::format("{}.{:08x}.partial", destination.string(), std::random_device()())) {
  File(path_, O_WRONLY | O_CREAT | O_EXCL, Fault::kInput, destination.string()).close();
  for (auto& slot : pending_paths) {
    const char* vacant = nullptr;
    if (slot.compare_exchange_strong(vacant, path_.c_str())) {
      registration_ = &slot;
      break;
    }
  }
}

PendingFile::~PendingFile() {
  ::unlink(path_.c_str());
  if (registration_ != nullptr) *registration_ = nullptr;
}

void PendingFile::publish(const fs::path& name) {
  File(path_, O_WRONLY, Fault::kOutput, name.string()).sync();
  std::error_code error;
  if (const auto replaced = fs::status(name, error); fs::is_regular_file(replaced)) {
    fs::permissions(path_, replaced.permissions(), error);  // a file system may have none
  }
  fs::rename(path_, name, error);
  if (error) fail(Fault::kOutput, "cannot create {}: {}", name.string(), error.message());
  File(fs::absolute(name).parent_path(), O_RDONLY | O_DIRECTORY, Fault::kOutput).sync();
}

void remove_pending_files() {
  for (const auto& slot : pending_paths) {
    if (const char* path = slot.load()) ::unlink(path);
  }
}

Output::Output(const fs::path& destination) : destination_(destination) {
  std::error_code error;
  const fs::file_status status = fs::status(destination, error);
  if (is_standard_output(destination)) {
    file_.emplace(File::standard_output());
  } else if (fs::exists(status) && !fs::is_regular_file(status)) {
    file_.emplace(destination, O_WRONLY, fs::is_directory(status) ? Fault::kInput : Fault::kOutput);
  } else {
    if (fs::exists(status)) destination_ = fs::canonical(destination);  // a link stays a link
    pending_.emplace(destination_);
    file_.emplace(pending_->path(), O_WRONLY, Fault::kOutput, destination.string());
  }
}

void Output::finish() {
  file_.value().close();
  if (pending_) pending_->publish(destination_);
}

}  // namespace shardblast
