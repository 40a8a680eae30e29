#include "support/temporary_folder.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <array>
#include <cstdlib>
#include <string>

#include "support/fail.hpp"

namespace shardblast {
namespace {

namespace fs = std::filesystem;

/// Locked for as long as the folder's maker lives.
constexpr const char* kOwnerFile = "owner";

bool is_abandoned(const fs::path& folder) {
  struct stat status{};
  if (::lstat(folder.c_str(), &status) != 0 || !S_ISDIR(status.st_mode) || status.st_uid != ::geteuid())
    return false;
  try {
    return File(folder / kOwnerFile, O_RDWR, Fault::kOutput).lock_at_once();
  } catch (const Error&) {
    return false;
  }
}

fs::path make_folder() {
  std::error_code error;
  const fs::path parent = temporary_directory();
  // On a shared file system, another host's locks may not show.
  utsname system{};
  const std::string prefix = fmt::format("shardblast-{}.", ::uname(&system) == 0 ? system.nodename : "");
  for (fs::directory_iterator entry(parent, error); entry != end(entry); entry.increment(error)) {
    if (entry->path().filename().string().starts_with(prefix) && is_abandoned(*entry))
      const Leftover removed(*entry);
  }
  std::string name = parent / (prefix + "XXXXXX");
  if (::mkdtemp(name.data()) == nullptr) fail(Fault::kOutput, "cannot create {}: {}", name, system_reason());
  return name;
}

}  // namespace

fs::path temporary_directory() {
  std::error_code error;
  // In a container, TMPDIR often names a folder of the host.
  for (const fs::path& folder :
       std::array<fs::path, 4>{fs::temp_directory_path(error), "/tmp", "/var/tmp", "."}) {
    if (fs::is_directory(folder, error) && ::access(folder.c_str(), W_OK | X_OK) == 0) return folder;
  }
  fail(Fault::kOutput, "there is no temporary folder that can be written to; set TMPDIR");
}

TemporaryFolder::TemporaryFolder()
    : folder_(make_folder()), lock_(path() / "new", O_RDWR | O_CREAT | O_EXCL, Fault::kOutput) {
  std::error_code ignored;  // the folder is then never taken for abandoned
  if (lock_.lock_at_once()) fs::rename(path() / "new", path() / kOwnerFile, ignored);
}

}  // namespace shardblast
