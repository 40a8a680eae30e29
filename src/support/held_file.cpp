#include "support/held_file.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <memory>

#include "support/fail.hpp"

namespace shardblast {
namespace {

std::atomic<long> descriptors = 0;

}  // namespace

HeldFile::HeldFile(const std::filesystem::path& path) : name_(path) {
  size_ = file_.emplace(path, O_RDONLY | O_NONBLOCK, Fault::kDatabase).size();
  if (size_ > 0 && 3 * descriptors >= ::sysconf(_SC_OPEN_MAX)) map();
  if (file_) ++descriptors;
}

void HeldFile::map() {
  void* start = ::mmap(nullptr, size_, PROT_READ, MAP_PRIVATE, file_.value().descriptor(), 0);
  if (start == MAP_FAILED) fail(Fault::kDatabase, "cannot open {}: {}", name_, system_reason());
  mapping_ = static_cast<std::byte*>(start);
  file_.reset();
}

HeldFile::~HeldFile() {
  if (file_) --descriptors;
  if (mapping_ != nullptr) ::munmap(mapping_, size_);
}

void HeldFile::check(ByteRange range) const {
  if (range.begin > range.end || range.end > size_)
    fail(Fault::kDatabase, "{} is truncated at byte {}, or its index is damaged", name_, size_);
}

void HeldFile::read_at(std::uint64_t offset, std::span<std::byte> bytes) const {
  constexpr std::uint64_t kMappedAround = std::uint64_t{1} << 21;
  check({offset, offset + bytes.size()});
  if (file_) return file_->read_at(offset, bytes);
  std::copy_n(mapping_ + offset, bytes.size(), bytes.begin());
  // The pages would otherwise count as the process's memory. If this fails, that is all that happens.
  const std::uint64_t first = (offset - std::min(offset, kMappedAround)) / kMappedAround * kMappedAround;
  const std::uint64_t end = std::min(offset + bytes.size() + kMappedAround, size_);
  static_cast<void>(::madvise(mapping_ + first, end - first, MADV_DONTNEED));
}

std::string HeldFile::read(ByteRange range) const {
  check(range);
  std::string bytes(range.end - range.begin, '\0');
  read_at(range.begin, std::as_writable_bytes(std::span(bytes)));
  return bytes;
}

void HeldFile::read_each(std::span<const ByteRange> ranges,
                         const std::function<void(std::size_t, std::string_view)>& take) const {
  constexpr std::uint64_t kWidestGap = 32 << 10;
  constexpr std::uint64_t kMostAtOnce = 1 << 20;
  std::unique_ptr<char[]> buffer;
  std::uint64_t room = 0;
  for (std::size_t first = 0, next = 0; first < ranges.size(); first = next) {
    ByteRange joined = ranges[first];
    for (; next < ranges.size(); ++next) {
      const ByteRange& range = ranges[next];
      check(range);
      if (next > first && (range.begin < joined.begin || range.begin > joined.end + kWidestGap ||
                           range.end > joined.begin + kMostAtOnce))
        break;
      joined.end = std::max(joined.end, range.end);
    }
    const std::uint64_t size = joined.end - joined.begin;
    if (size > room) buffer = std::make_unique_for_overwrite<char[]>(room = size);
    read_at(joined.begin, std::as_writable_bytes(std::span(buffer.get(), size)));
    for (std::size_t at = first; at < next; ++at)
      take(at, {buffer.get() + (ranges[at].begin - joined.begin), ranges[at].end - ranges[at].begin});
  }
}

}  // namespace shardblast
