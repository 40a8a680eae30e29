#pragma once

#include <filesystem>
#include <functional>

#include "msa/formats.hpp"

namespace shardblast {

/// Fails now if it cannot be written.
void create_msa_folder(const std::filesystem::path& folder);

/// -out DIR. A file's name is the query's number and the harmless characters of its identifier, so no two are
/// alike, and none leads elsewhere.
class MsaFolder {
 public:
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
