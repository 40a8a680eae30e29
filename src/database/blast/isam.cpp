#include "database/blast/isam.hpp"

#include <algorithm>
#include <charconv>
#include <ranges>

#include "database/blast/bytes.hpp"
#include "support/text.hpp"

namespace shardblast::blast {
namespace {

constexpr char kEndOfKey = '\2';
constexpr std::uint64_t kLongestLine = 4096;
enum Kind : std::uint8_t { kNumbers = 0, kLines = 2, kLongNumbers = 5 };

/// Empty at the end.
std::string line_from(const HeldFile& lines, std::uint64_t offset) {
  std::string text = lines.read({offset, std::min(lines.size(), offset + kLongestLine)});
  const std::size_t end = text.find('\n');
  if (end == std::string::npos && !text.empty()) fail_damaged(lines.name(), "a line has no end");
  return text.substr(0, end + 1);
}

std::string index_start(Kind kind, std::uint64_t data_bytes, std::uint64_t pairs, std::uint64_t per_sample) {
  std::string bytes;
  const std::uint64_t longest = kind == kLines ? kLongestLine : 0;
  for (const std::uint64_t value : std::initializer_list<std::uint64_t>{
           1, kind, data_bytes, pairs, (pairs + per_sample - 1) / per_sample, per_sample, longest, 0, 0})
    append_big_endian(bytes, value);
  return bytes;
}

}  // namespace

void find_in_lines(const HeldFile& lines, std::string_view key, std::vector<std::uint64_t>& records) {
  const std::string wanted = fmt::format("{}{}", key, kEndOfKey);
  const auto next_start = [&](std::uint64_t offset) {
    return offset == 0 ? 0 : offset - 1 + line_from(lines, offset - 1).size();
  };
  const auto offsets = std::views::iota(std::uint32_t{0}, static_cast<std::uint32_t>(lines.size()));
  const auto is_before = [&](std::uint64_t offset) {
    const std::string line = line_from(lines, next_start(offset));
    return !line.empty() && line < wanted;
  };
  std::uint64_t offset = next_start(std::ranges::partition_point(offsets, is_before) - offsets.begin());
  for (std::string line; (line = line_from(lines, offset)).starts_with(wanted); offset += line.size()) {
    const auto record = to_number<std::uint32_t>(line.substr(wanted.size(), line.size() - wanted.size() - 1));
    if (!record) fail_damaged(lines.name(), "a line has no record");
    records.push_back(*record);
  }
}

void find_numbers(const std::filesystem::path& index, const std::filesystem::path& data,
                  std::span<const std::uint64_t> keys, std::vector<std::uint64_t>& records) {
  const std::uint64_t key_bytes = big_endian(HeldFile(index).read({4, 8})) == kLongNumbers ? 8 : 4;
  const HeldFile pairs(data);
  const auto field = [&](std::uint64_t pair, std::uint64_t from, std::uint64_t size) {
    return big_endian(pairs.read({pair * (key_bytes + 4) + from, pair * (key_bytes + 4) + from + size}));
  };
  const auto key_at = [&](std::uint64_t pair) { return field(pair, 0, key_bytes); };
  const auto places =
      std::views::iota(std::uint32_t{0}, static_cast<std::uint32_t>(pairs.size() / (key_bytes + 4)));
  for (const std::uint64_t key : keys) {
    for (auto at = std::ranges::lower_bound(places, key, {}, key_at);
         at != places.end() && key_at(*at) == key; ++at)
      records.push_back(field(*at, key_bytes, 4));
  }
}

void SortedPairs::add(std::string_view key, std::uint64_t record) {
  if (key.empty() || key.size() > kLongestLine / 2 ||
      std::ranges::any_of(key, [](unsigned char c) { return c < ' '; }))
    return;
  keys_.add(fmt::format("{}{}{:08x}", key, kEndOfKey, record));
  key_bytes_ += key.size();
}

void SortedPairs::add(std::uint64_t key, std::uint64_t record) { add(fmt::format("{:016x}", key), record); }

std::uint64_t SortedPairs::number_of(std::string_view key) {
  std::uint64_t value = 0;
  std::from_chars(key.data(), key.data() + key.size(), value, 16);
  return value;
}

void SortedPairs::for_each(const std::function<void(std::string_view, std::uint64_t)>& visit) {
  std::string last;
  for (std::string portion; !(portion = keys_.next_portion()).empty();) {
    for (const std::string_view pair : SortedKeys::keys_of(portion)) {
      if (pair == last) continue;
      last = pair;
      visit(pair.substr(0, pair.find(kEndOfKey)), number_of(pair.substr(pair.find(kEndOfKey) + 1)));
    }
  }
}

std::string write_lines(SortedPairs& pairs, BufferedFile& data) {
  constexpr std::uint64_t kPerSample = 64;
  std::uint64_t count = 0;
  std::string pages;
  std::string samples;
  std::vector<std::uint64_t> sample_starts;
  pairs.for_each([&](std::string_view key, std::uint64_t record) {
    const std::string line = fmt::format("{}{}{}", key, kEndOfKey, record);
    if (count++ % kPerSample == 0) {
      append_big_endian(pages, data.size());
      sample_starts.push_back(samples.size());
      samples.append(line).push_back('\0');
    }
    data.write(line + '\n');
  });
  append_big_endian(pages, data.size());
  sample_starts.push_back(samples.size());
  std::string bytes = index_start(kLines, data.size(), count, kPerSample) + pages;
  const std::uint64_t samples_at = bytes.size() + pages.size();
  for (const std::uint64_t start : sample_starts) append_big_endian(bytes, samples_at + start);
  return bytes + samples;
}

std::string write_numbers(SortedPairs& pairs, bool are_long, BufferedFile& data) {
  constexpr std::uint64_t kPerSample = 256;
  std::uint64_t count = 0;
  std::string samples;
  const auto bytes_of = [&](std::uint64_t key, std::uint64_t record) {
    std::string bytes;
    append_big_endian(bytes, key, are_long ? 8 : 4);
    append_big_endian(bytes, record);
    return bytes;
  };
  pairs.for_each([&](std::string_view key, std::uint64_t record) {
    const std::string pair = bytes_of(SortedPairs::number_of(key), record);
    if (count++ % kPerSample == 0) samples += pair;
    data.write(pair);
  });
  return index_start(are_long ? kLongNumbers : kNumbers, data.size(), count, kPerSample) + samples +
         bytes_of(UINT64_MAX, 0);
}

}  // namespace shardblast::blast
