#pragma once

#include <filesystem>
#include <functional>

#include "msa/formats.hpp"

namespace shardblast {

/// -out DIR. A file's name is the query's number and the harmless characters of its identifier, so no two are
/// alike, and none leads elsewhere.
class MsaFolder {
 public:
  /// Creates it, and fails now if it cannot be written.
  MsaFolder(std::filesystem::path folder, MsaFormat format,
            std::function<void(const std::filesystem::path&)> before_writing);

  /// Safe from many threads.
  void write(const Msa& msa) const;

 private:
  void write_file(const std::string& name, const std::function<void(const TakeText&)>& format) const;

  std::filesystem::path folder_;
  MsaFormat format_;
  std::function<void(const std::filesystem::path&)> before_writing_;
};

}  // namespace shardblast
