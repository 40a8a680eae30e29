#include "database/chunk_builder.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <utility>

namespace shardblast {

std::span<const std::byte> ChunkData::bytes(ChunkArray array) const {
  const std::array arrays{std::as_bytes(std::span(letters)), std::as_bytes(std::span(record_bounds)),
                          std::as_bytes(std::span(titles)), std::as_bytes(std::span(title_bounds))};
  return arrays.at(static_cast<std::size_t>(array));
}

void ChunkData::seal() {
  entry.records = record_bounds.size() - 1;
  entry.letters = letters.size();
  std::vector<std::uint64_t> all;
  for (std::size_t array = 0; array < checksums.size(); ++array) {
    checksums[array] = block_checksums(bytes(static_cast<ChunkArray>(array)));
    all.insert(all.end(), checksums[array].begin(), checksums[array].end());
  }
  entry.checksum = checksum_of(all);
}

ChunkBuilder::ChunkBuilder(const std::filesystem::path& input, std::optional<std::uint64_t> chunk_letters,
                           Notify notify)
    : reader_(input, LetterCase::kDrop), chunk_letters_(chunk_letters), notify_(std::move(notify)) {}

/// The input's size is not known in advance, so chunks grow as it goes on: 10^7 letters make about 30 chunks,
/// 10^9 about 250, and from 2 * 10^10 on each has the full size.
std::uint64_t ChunkBuilder::target_letters() const {
  constexpr std::uint64_t kSmallest = std::uint64_t{1} << 14;
  constexpr std::uint64_t kLargest = std::uint64_t{1} << 25;
  const auto grown = 256 * static_cast<std::uint64_t>(std::sqrt(static_cast<double>(letters_)));
  return chunk_letters_.value_or(std::clamp(grown, kSmallest, kLargest));
}

void ChunkBuilder::warn_of_empty_record() {
  constexpr std::uint64_t kMostWarnings = 10;
  if (++empty_records_ > kMostWarnings) return;
  notify_(fmt::format("warning: {}: skipped the empty record '{}'{}", reader_.place(),
                      identifier(reader_.title()),
                      empty_records_ == kMostWarnings ? "; further ones are skipped without a warning" : ""));
}

std::unique_ptr<ChunkData> ChunkBuilder::next() {
  // Bounds the memory of a chunk of very short sequences.
  constexpr std::size_t kMostTitleBytes = std::size_t{32} << 20;
  constexpr std::size_t kMostRecords = std::size_t{1} << 20;
  const std::uint64_t target = target_letters();
  auto chunk = std::make_unique<ChunkData>();
  chunk->letters.reserve(target + target / 8);
  chunk->record_bounds.push_back(letters_);
  while (chunk->letters.size() < target && chunk->titles.size() < kMostTitleBytes &&
         chunk->record_bounds.size() <= kMostRecords && reader_.next_record()) {
    const std::uint64_t length = reader_.read_record(chunk->letters, kLongestProtein);
    if (length == 0) {
      warn_of_empty_record();
      continue;
    }
    letters_ += length;
    longest_ = std::max(longest_, length);
    chunk->record_bounds.push_back(letters_);
    chunk->titles += reader_.title();
    chunk->title_bounds.push_back(chunk->titles.size());
  }
  return chunk->letters.empty() ? nullptr : std::move(chunk);
}

}  // namespace shardblast
