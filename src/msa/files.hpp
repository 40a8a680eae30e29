#pragma once

#include <filesystem>
#include <functional>

#include "msa/formats.hpp"

namespace shardblast {

/// Fails now if it cannot be written.
void create_msa_folder(const std::filesystem::path& folder);

using WriteText = std::function<void(const TakeText&)>;

/// Calls `visit(name, what writes it)`. A name is the query's number and the harmless characters of its
/// identifier, so no two are alike, and none leads elsewhere.
void for_each_msa_file(const Msa& msa, MsaFormat format,
                       const std::function<void(const std::string&, const WriteText&)>& visit);
/// Whether that could have given this name.
bool is_msa_file_name(std::string_view name, MsaFormat format);

/// -out DIR.
class MsaFolder {
 public:
  MsaFolder(std::filesystem::path folder, MsaFormat format,
            std::function<void(const std::filesystem::path&)> before_writing);

  /// Safe from many threads.
  void write(const Msa& msa) const;
  void write_file(const std::string& name, const WriteText& format) const;

 private:
  std::filesystem::path folder_;
  MsaFormat format_;
  std::function<void(const std::filesystem::path&)> before_writing_;
};

}  // namespace shardblast
