#include "database/names/sorted_keys.hpp"

#include <fcntl.h>

#include <algorithm>
#include <utility>

#include "support/temporary_folder.hpp"

namespace shardblast {
namespace {

constexpr std::uint64_t kMostMemory = std::uint64_t{1} << 30;
constexpr std::uint64_t kBytesPerKey = sizeof(std::string_view);

void append_key(std::string& text, std::string_view key) { text.append(key).push_back('\0'); }

}  // namespace

SortedKeys::SortedKeys(std::uint64_t memory) : memory_(std::min(memory, kMostMemory)) {}

std::vector<std::string_view> SortedKeys::keys_of(std::string_view portion) {
  std::vector<std::string_view> keys;
  keys.reserve(static_cast<std::size_t>(std::ranges::count(portion, '\0')));
  for (; !portion.empty(); portion.remove_prefix(keys.back().size() + 1))
    keys.push_back(portion.substr(0, portion.find('\0')));
  return keys;
}

void SortedKeys::add(std::string_view key) {
  append_key(unsorted_, key);
  ++size_;
  if (2 * unsorted_.size() + kBytesPerKey * ++unsorted_keys_ >= memory_) spill();
}

std::string SortedKeys::take_sorted() {
  const std::string unsorted = std::exchange(unsorted_, {});
  unsorted_keys_ = 0;
  std::vector<std::string_view> keys = keys_of(unsorted);
  std::ranges::sort(keys);
  std::string sorted;
  sorted.reserve(unsorted.size());
  for (const std::string_view key : keys) append_key(sorted, key);
  return sorted;
}

void SortedKeys::spill() {
  // The file stays open when its folder has gone.
  if (!file_) file_.emplace(TemporaryFolder().path() / "identifiers", O_RDWR | O_CREAT, Fault::kOutput);
  const std::uint64_t offset = file_->size();
  const std::string sorted = take_sorted();
  file_.value().write(sorted);
  runs_.push_back({offset, offset + sorted.size()});
}

/// False at the run's end.
bool SortedKeys::find_key(Run& run) const {
  constexpr std::uint64_t kBytesAtOnce = 4096;
  while (run.ahead.find('\0', run.at) == std::string::npos) {
    if (run.offset == run.end) return false;
    run.ahead.erase(0, std::exchange(run.at, 0));
    const std::uint64_t count = std::min(kBytesAtOnce, run.end - run.offset);
    run.ahead.resize(run.ahead.size() + count);
    file_.value().read_at(run.offset, std::as_writable_bytes(std::span(run.ahead).last(count)));
    run.offset += count;
  }
  run.key_size = run.ahead.find('\0', run.at) - run.at;
  return true;
}

std::string SortedKeys::next_portion() {
  if (!file_) return take_sorted();
  if (!unsorted_.empty()) spill();
  std::vector<Run*> heap;
  for (Run& run : runs_) {
    if (find_key(run)) heap.push_back(&run);
  }
  const auto is_later = [](const Run* one, const Run* other) { return one->key() > other->key(); };
  std::ranges::make_heap(heap, is_later);
  std::string portion;
  for (std::uint64_t keys = 0; !heap.empty() && portion.size() + kBytesPerKey * keys <= memory_; ++keys) {
    std::ranges::pop_heap(heap, is_later);
    Run& run = *heap.back();
    append_key(portion, run.key());
    run.at += run.key_size + 1;
    if (find_key(run)) {
      std::ranges::push_heap(heap, is_later);
    } else {
      heap.pop_back();
    }
  }
  return portion;
}

}  // namespace shardblast
