#include "support/file.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <utility>

#include "support/fail.hpp"

namespace shardblast {
namespace {
int output_descriptor = STDOUT_FILENO;
}  // namespace

File::File(int descriptor, Fault fault, std::string name)
    : descriptor_(descriptor), fault_(fault), name_(std::move(name)) {
  check(descriptor_ >= 0, "open");
}

File::File(const std::filesystem::path& path, int flags, Fault fault, std::string name)
    : File(::open(path.c_str(), flags | O_CLOEXEC, 0666), fault,
           name.empty() ? path.string() : std::move(name)) {}

File File::standard_output() {
  return {::fcntl(output_descriptor, F_DUPFD_CLOEXEC, 0), Fault::kOutput, "standard output"};
}

void File::set_aside_standard_output() {
  constexpr int kPastShellsDescriptors = 10;
  output_descriptor = ::fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, kPastShellsDescriptors);  // -1 if it is closed
  // Else the next file to be opened would get the messages.
  if (::fcntl(STDERR_FILENO, F_GETFD) < 0) ::dup2(::open("/dev/null", O_WRONLY), STDERR_FILENO);
  if (::dup2(STDERR_FILENO, STDOUT_FILENO) < 0)
    fail(Fault::kOutput, "cannot set aside standard output: {}", system_reason());
}

std::filesystem::path File::standard_output_path() {
  return fmt::format("/proc/self/fd/{}", output_descriptor);
}

File File::nameless(const std::filesystem::path& folder, std::string name) {
  std::string path = folder / "shardblast-XXXXXX";
  File file(::mkostemp(path.data(), O_CLOEXEC), Fault::kOutput, std::move(name));
  file.check(::unlink(path.c_str()) == 0, "open");
  return file;
}

File::File(File&& other) noexcept
    : descriptor_(std::exchange(other.descriptor_, -1)),
      fault_(other.fault_),
      name_(std::move(other.name_)) {}

File::~File() {
  if (descriptor_ >= 0) ::close(descriptor_);
}

void File::check(bool succeeded, std::string_view action) const {
  if (!succeeded) fail(fault_, "cannot {} {}: {}", action, name_, system_reason());
}

std::uint64_t File::size() const {
  struct stat status{};
  check(::fstat(descriptor_, &status) == 0, "examine");
  return static_cast<std::uint64_t>(status.st_size);
}

void File::read_at(std::uint64_t offset, std::span<std::byte> bytes) const {
  while (!bytes.empty()) {
    const ssize_t count = ::pread(descriptor_, bytes.data(), bytes.size(), static_cast<off_t>(offset));
    if (count < 0 && errno == EINTR) continue;
    check(count >= 0, "read");
    if (count == 0) fail(fault_, "{} is truncated at byte {}", name_, offset);
    bytes = bytes.subspan(static_cast<std::size_t>(count));
    offset += static_cast<std::uint64_t>(count);
  }
}

void File::write(std::string_view bytes) const {
  while (!bytes.empty()) {
    const ssize_t count = ::write(descriptor_, bytes.data(), bytes.size());
    if (count < 0 && errno == EINTR) continue;
    check(count >= 0, "write");
    bytes.remove_prefix(static_cast<std::size_t>(count));
  }
}

void File::write_at(std::uint64_t offset, std::span<const std::byte> bytes) const {
  while (!bytes.empty()) {
    const ssize_t count = ::pwrite(descriptor_, bytes.data(), bytes.size(), static_cast<off_t>(offset));
    if (count < 0 && errno == EINTR) continue;
    check(count >= 0, "write");
    bytes = bytes.subspan(static_cast<std::size_t>(count));
    offset += static_cast<std::uint64_t>(count);
  }
}

void File::read_in_pieces(std::uint64_t bytes, const std::function<void(std::string_view)>& take) const {
  std::string piece;
  for (std::uint64_t offset = 0; offset < bytes; offset += piece.size()) {
    piece.resize(std::min<std::uint64_t>(bytes - offset, 1 << 20));
    read_at(offset, std::as_writable_bytes(std::span(piece)));
    take(piece);
  }
}

void File::truncate(std::uint64_t bytes) const {
  check(::ftruncate(descriptor_, static_cast<off_t>(bytes)) == 0, "write");
}

void File::reserve(std::uint64_t bytes) const {
  check(::fallocate(descriptor_, FALLOC_FL_KEEP_SIZE, 0, static_cast<off_t>(bytes)) == 0 ||
            (errno != ENOSPC && errno != EDQUOT),
        "write");
}

bool File::lock_at_once() const { return ::flock(descriptor_, LOCK_EX | LOCK_NB) == 0; }

bool File::try_lock() const { return lock_at_once() || errno != EWOULDBLOCK; }

void File::sync() const {
  // Some file systems cannot sync a folder, and say so with EINVAL.
  check(::fsync(descriptor_) == 0 || errno == EINVAL, "write");
}

void File::close() { check(::close(std::exchange(descriptor_, -1)) == 0, "write"); }

}  // namespace shardblast
