#include "database/hdf5/data_file.hpp"

#include <atomic>
#include <utility>

#include "database/hdf5/format.hpp"
#include "support/fail.hpp"

namespace shardblast {
namespace {

constexpr std::size_t kMostHdf5Handles = 4;
/// About a billion letters. A rank looks up only the chunks of its own shard in such a file.
constexpr std::size_t kChunksOfALargeFile = 256;

std::atomic<std::size_t> open_files = 0;

}  // namespace

DataFile::DataFile(std::filesystem::path path, std::uint64_t id, std::size_t chunks)
    : path_(std::move(path)), hdf5_(open_database_file(path_)), file_(path_) {
  if (hdf5_->number("volume") != id) fail(Fault::kDatabase, "{} belongs to another database", path_.string());
  const std::size_t ahead = chunks >= kChunksOfALargeFile ? 0 : open_files.load();
  may_keep_hdf5_ = ahead < kMostHdf5Handles;
  ++open_files;
}

DataFile::~DataFile() { --open_files; }

}  // namespace shardblast
