#include "support/leftovers.hpp"

#include <dirent.h>
#include <fcntl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <utility>

namespace shardblast {
namespace {

/// A list that only grows, so that a signal handler may walk it. Vacant entries are used again.
struct Entry {
  std::atomic<const char*> path;
  Entry* next;
};
std::atomic<Entry*> entries = nullptr;

std::atomic<int> uninterrupted = 0;
std::atomic<int> postponed = 0;

std::atomic<const char*>& enter(const char* path) {
  for (Entry* entry = entries; entry != nullptr; entry = entry->next) {
    if (const char* vacant = nullptr; entry->path.compare_exchange_strong(vacant, path)) return entry->path;
  }
  auto* entry = new Entry{path, entries};
  while (!entries.compare_exchange_weak(entry->next, entry)) {
  }
  return entry->path;
}

/// With system calls alone. glibc 2.28 has no function for getdents64.
void remove_path(const char* path) {
  if (::unlink(path) == 0) return;
  const int folder = ::open(path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
  if (folder < 0) return;
  alignas(dirent64) std::array<char, 4096> listing{};
  for (ssize_t bytes = 0; (bytes = ::syscall(SYS_getdents64, folder, listing.data(), listing.size())) > 0;) {
    for (const char* at = listing.data(); at < listing.data() + bytes;) {
      const auto* file = reinterpret_cast<const dirent64*>(at);
      ::unlinkat(folder, file->d_name, 0);
      at += file->d_reclen;
    }
  }
  ::close(folder);
  ::rmdir(path);
}

}  // namespace

Leftover::Leftover(std::filesystem::path path) : path_(std::move(path)), entry_(enter(path_.c_str())) {}

Leftover::~Leftover() {
  remove_path(path_.c_str());
  entry_ = nullptr;
}

void remove_leftovers() {
  for (const Entry* entry = entries; entry != nullptr; entry = entry->next) {
    if (const char* path = entry->path) remove_path(path);
  }
}

Uninterrupted::Uninterrupted() { ++uninterrupted; }

Uninterrupted::~Uninterrupted() {
  if (--uninterrupted > 0) return;
  if (const int signal = postponed.exchange(0); signal != 0) static_cast<void>(std::raise(signal));
}

bool postpone_signal(int signal) {
  postponed = signal;
  return uninterrupted > 0;
}

}  // namespace shardblast
