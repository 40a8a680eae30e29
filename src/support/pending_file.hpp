// Nothing half done looks done: files are written under a temporary name and appear by rename.
#pragma once

#include <atomic>
#include <filesystem>
#include <optional>
#include <string_view>

#include "support/file.hpp"

namespace shardblast {

/// An empty temporary file beside `destination`, removed again unless it is published.
class PendingFile {
 public:
  explicit PendingFile(const std::filesystem::path& destination);
  PendingFile(const PendingFile&) = delete;
  PendingFile& operator=(const PendingFile&) = delete;
  ~PendingFile();

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  /// Makes the content durable and gives it its name, in the same folder.
  void publish(const std::filesystem::path& name);

 private:
  std::filesystem::path path_;
  std::atomic<const char*>* registration_ = nullptr;
};

/// For a process that is about to die without unwinding. Safe in a signal handler.
void remove_pending_files();

/// Where a result goes. "-" is standard output; pipes and devices are written as they are.
class Output {
 public:
  explicit Output(const std::filesystem::path& destination);
  void write(std::string_view text) const { file_.value().write(text); }
  void finish();

 private:
  std::filesystem::path destination_;
  std::optional<PendingFile> pending_;
  std::optional<File> file_;
};

}  // namespace shardblast
