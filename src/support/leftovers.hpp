// What a process must tidy up if it dies without unwinding.
#pragma once

#include <atomic>
#include <filesystem>

namespace shardblast {

/// A file, or a folder of files, that goes with this object or with remove_leftovers().
class Leftover {
 public:
  explicit Leftover(std::filesystem::path path);
  Leftover(const Leftover&) = delete;
  Leftover& operator=(const Leftover&) = delete;
  ~Leftover();

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_;
  std::atomic<const char*>& entry_;
};

/// Safe in a signal handler.
void remove_leftovers();

/// While one lives, a handler that calls postpone_signal() lets the work finish.
class Uninterrupted {
 public:
  Uninterrupted();
  Uninterrupted(const Uninterrupted&) = delete;
  Uninterrupted& operator=(const Uninterrupted&) = delete;
  ~Uninterrupted();
};

/// True if the signal will be raised again later. Safe in a signal handler.
bool postpone_signal(int signal);

}  // namespace shardblast
