#include "database/hdf5/build_lock.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <chrono>
#include <thread>

#include "database/hdf5/file_names.hpp"
#include "support/fail.hpp"

namespace shardblast {
namespace {

bool is_called(int descriptor, const std::filesystem::path& path) {
  struct stat opened{};
  struct stat named{};
  return ::fstat(descriptor, &opened) == 0 && ::lstat(path.c_str(), &named) == 0 &&
         opened.st_dev == named.st_dev && opened.st_ino == named.st_ino;
}

}  // namespace

bool BuildLock::try_to_take(const std::filesystem::path& database) {
  const std::filesystem::path path = lock_path(database);
  const auto open = [&](int flags) { return ::open(path.c_str(), flags | O_NOFOLLOW | O_CLOEXEC, 0666); };
  int descriptor = open(O_RDWR | O_CREAT | O_EXCL);
  const bool is_new = descriptor >= 0;
  if (!is_new && errno == EEXIST) {
    descriptor = open(O_RDWR);
    if (descriptor < 0 && errno == EACCES) descriptor = open(O_RDONLY);  // another user's
    if (descriptor < 0 && (errno == ENOENT || errno == ESTALE)) return false;
  }
  if (descriptor < 0) fail(Fault::kInput, "cannot create {}: {}", database.string(), system_reason());

  const bool is_locked = ::flock(descriptor, LOCK_EX | LOCK_NB) == 0;
  const bool has_no_locks = !is_locked && errno != EWOULDBLOCK;
  // The last holder removes the file before it lets go.
  if (has_no_locks ? is_new : is_locked && is_called(descriptor, path)) {
    descriptor_ = descriptor;
    file_.emplace(path);
    return true;
  }
  ::close(descriptor);
  if (has_no_locks) {
    fail(Fault::kDatabase, "another makedb is writing {}, or was killed; if none is running, remove {}",
         database.string(), path.string());
  }
  return false;
}

BuildLock::BuildLock(const std::filesystem::path& database, const Notify& notify) {
  constexpr int kTriesInSilence = 200;
  for (std::int64_t tries = 1; !try_to_take(database); ++tries) {
    if (tries == kTriesInSilence)
      notify(fmt::format("waiting for another makedb, which is writing {}", database.string()));
    std::this_thread::sleep_for(std::chrono::milliseconds(50));
  }
}

BuildLock::~BuildLock() {
  file_.reset();
  ::close(descriptor_);
}

}  // namespace shardblast
