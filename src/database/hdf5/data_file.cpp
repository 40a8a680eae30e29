#include "database/hdf5/data_file.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <utility>

#include "database/hdf5/format.hpp"
#include "support/fail.hpp"

namespace shardblast {
namespace {

constexpr std::size_t kMostHdf5Handles = 4;
constexpr std::size_t kMostDescriptors = 128;
/// About a billion letters. A rank looks up only the chunks of its own shard in such a file.
constexpr std::size_t kChunksOfALargeFile = 256;

std::atomic<std::size_t> open_files = 0;

}  // namespace

DataFile::DataFile(std::filesystem::path path, std::uint64_t id, std::size_t chunks)
    : path_(std::move(path)), hdf5_(open_database_file(path_)) {
  if (hdf5_->number("volume") != id) fail(Fault::kDatabase, "{} belongs to another database", path_.string());
  const std::size_t ahead = chunks >= kChunksOfALargeFile ? 0 : open_files.load();
  may_keep_hdf5_ = ahead < kMostHdf5Handles;
  if (ahead < kMostDescriptors) {
    file_.emplace(path_, O_RDONLY, Fault::kDatabase);
  } else {
    map();
  }
  ++open_files;
}

void DataFile::map() {
  const int descriptor = ::open(path_.c_str(), O_RDONLY | O_CLOEXEC);
  const off_t size = descriptor < 0 ? -1 : ::lseek(descriptor, 0, SEEK_END);
  void* start = size < 0
                    ? MAP_FAILED
                    : ::mmap(nullptr, static_cast<std::size_t>(size), PROT_READ, MAP_PRIVATE, descriptor, 0);
  const std::string reason = system_reason();
  if (descriptor >= 0) ::close(descriptor);
  if (start == MAP_FAILED) fail(Fault::kDatabase, "cannot open {}: {}", path_.string(), reason);
  mapping_ = {static_cast<std::byte*>(start), static_cast<std::size_t>(size)};
}

DataFile::~DataFile() {
  if (!mapping_.empty()) ::munmap(mapping_.data(), mapping_.size());
  --open_files;
}

void DataFile::read_at(std::uint64_t offset, std::span<std::byte> bytes) const {
  constexpr std::uint64_t kMappedAround = std::uint64_t{1} << 21;
  if (file_) return file_->read_at(offset, bytes);
  if (offset > mapping_.size() || bytes.size() > mapping_.size() - offset)
    fail(Fault::kDatabase, "{} is truncated at byte {}", path_.string(), mapping_.size());
  std::ranges::copy(mapping_.subspan(offset, bytes.size()), bytes.begin());
  // The pages would otherwise count as the process's memory. If this fails, that is all that happens.
  const std::uint64_t first = (offset - std::min(offset, kMappedAround)) / kMappedAround * kMappedAround;
  const std::uint64_t end = std::min<std::uint64_t>(offset + bytes.size() + kMappedAround, mapping_.size());
  static_cast<void>(::madvise(mapping_.data() + first, end - first, MADV_DONTNEED));
}

}  // namespace shardblast
