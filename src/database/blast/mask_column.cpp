#include "database/blast/mask_column.hpp"

#include <algorithm>
#include <array>

#include "database/blast/bytes.hpp"
#include "support/text.hpp"

namespace shardblast::blast {
namespace {

constexpr std::string_view kColumnTitle = "BlastDb/MaskData";
constexpr std::uint64_t kFixedBytes = 32;
constexpr auto kMaskers = std::to_array<std::pair<std::string_view, std::uint32_t>>(
    {{"dust", 10}, {"seg", 20}, {"windowmasker", 30}, {"repeat", 40}, {"other", 100}});

/// Seven bits in each byte that has its highest set, and six in the last.
std::uint64_t read_short_number(ByteReader& bytes) {
  for (std::uint64_t value = 0;;) {
    const std::uint64_t byte = bytes.number(1);
    if (byte < 0x80) return value << 6 | (byte & 0x3f);
    value = value << 7 | (byte & 0x7f);
  }
}

void append_short_number(std::string& bytes, std::uint64_t value) {
  std::string own(1, static_cast<char>(value & 0x3f));
  for (value >>= 6; value != 0; value >>= 7) own += static_cast<char>(value | 0x80);
  bytes.append(own.rbegin(), own.rend());
}

/// PROGRAM:OPTIONS, or for one that -mask_id names 100:OPTIONS:NAME:DESCRIPTION.
MaskAlgorithm to_algorithm(std::uint32_t id, std::string_view text) {
  std::vector<std::string> fields(1);
  for (std::size_t at = 0; at < text.size(); ++at) {
    const bool is_escape = text.substr(at).starts_with('\1');
    text[at] == ':' ? static_cast<void>(fields.emplace_back())
                    : fields.back().push_back(is_escape ? ':' : text[at]);
  }
  fields.resize(4);
  if (!fields[2].empty()) return {id, fields[2], fields[3], fields[1]};
  return {id, std::string(masker_name(to_number<std::uint32_t>(fields[0]).value_or(0))), "", fields[1]};
}

std::string to_text(const MaskAlgorithm& algorithm) {
  const auto escaped = [](std::string text) {
    std::ranges::replace(text, ':', '\1');
    return text;
  };
  if (const auto number = masker_number(algorithm.name); number && algorithm.description.empty())
    return fmt::format("{}:{}", *number, escaped(algorithm.options));
  return fmt::format("100:{}:{}:{}", escaped(algorithm.options), escaped(algorithm.name),
                     escaped(algorithm.description));
}

}  // namespace

std::string_view masker_name(std::uint32_t number) {
  const auto* found = std::ranges::find_if(kMaskers, [&](const auto& each) { return each.second == number; });
  return found == kMaskers.end() ? "other" : found->first;
}

std::optional<std::uint32_t> masker_number(std::string_view name) {
  const auto* found = std::ranges::find_if(kMaskers, [&](const auto& each) { return each.first == name; });
  return found == kMaskers.end() ? std::nullopt : std::optional(found->second);
}

std::unique_ptr<MaskColumn> MaskColumn::open(const Name& name, std::uint64_t records) {
  if (!name.has("aa")) return nullptr;
  auto column = std::make_unique<MaskColumn>(name, records);
  return column->algorithms().empty() ? nullptr : std::move(column);
}

MaskColumn::MaskColumn(const Name& name, std::uint64_t records)
    : index_(name.file("aa")), data_(name.file("ab")) {
  const std::string fixed = index_.read({0, kFixedBytes});
  ByteReader head(fixed, index_.name());
  head.require(head.number() == 1 && head.number() == 1 && head.number() == 4, "it is no column of masks");
  head.require(head.number() == records, "it has other records than its volume");
  head.take(12);
  offsets_at_ = head.number();
  const std::string described = index_.read({kFixedBytes, offsets_at_});
  ByteReader bytes(described, index_.name());
  const auto text = [&] { return bytes.take(read_short_number(bytes)); };
  if (text() != kColumnTitle) return;
  text();
  for (std::uint64_t left = read_short_number(bytes); left > 0; --left) {
    const std::optional<std::uint32_t> id = to_number<std::uint32_t>(text());
    bytes.require(id.has_value(), "an algorithm has no number");
    algorithms_.push_back(to_algorithm(id.value_or(0), text()));
  }
}

std::vector<std::vector<Interval>> MaskColumn::read(std::uint64_t first, std::uint64_t count,
                                                    std::uint32_t algorithm) const {
  const std::string offsets = index_.read({offsets_at_ + 4 * first, offsets_at_ + 4 * (first + count + 1)});
  std::vector<ByteRange> ranges(count);
  for (std::size_t at = 0; at < count; ++at)
    ranges[at] = {big_endian(std::string_view(offsets).substr(4 * at, 4)),
                  big_endian(std::string_view(offsets).substr(4 * at + 4, 4))};
  std::vector<std::vector<Interval>> masks(count);
  data_.read_each(ranges, [&](std::size_t at, std::string_view blob) {
    ByteReader bytes(blob, data_.name());
    for (std::uint64_t lists = blob.empty() ? 0 : bytes.number(); lists > 0; --lists) {
      const bool is_wanted = bytes.number() == algorithm;
      for (std::uint64_t left = bytes.number(); left > 0; --left) {
        const Interval interval{bytes.number(), bytes.number()};
        if (is_wanted) masks[at].push_back(interval);
      }
    }
  });
  return masks;
}

std::string mask_bytes(std::span<const RecordMasks> masks, bool is_little_endian) {
  std::string bytes;
  if (!masks.empty()) append_big_endian(bytes, masks.size());
  for (const auto& [algorithm, intervals] : masks) {
    append_big_endian(bytes, algorithm);
    append_big_endian(bytes, intervals.size());
    for (const Interval& interval : intervals) {
      for (const std::uint64_t edge : {interval.begin, interval.end})
        is_little_endian ? append_little_endian(bytes, static_cast<std::uint32_t>(edge))
                         : append_big_endian(bytes, edge);
    }
  }
  return bytes;
}

std::string mask_index_bytes(std::span<const MaskAlgorithm> algorithms, std::span<const std::uint32_t> ends,
                             std::string_view date) {
  std::string described;
  const auto add = [&](std::string_view text) {
    append_short_number(described, text.size());
    described += text;
  };
  add(kColumnTitle);
  add(date);
  const std::uint64_t algorithms_at = kFixedBytes + described.size();
  append_short_number(described, algorithms.size());
  for (const MaskAlgorithm& algorithm : algorithms) {
    add(std::to_string(algorithm.id));
    add(to_text(algorithm));
  }
  described.append(7 - described.size() % 8, '#').push_back('\0');

  std::string bytes;
  for (const std::uint64_t number : {std::size_t{1}, std::size_t{1}, std::size_t{4}, ends.size()})
    append_big_endian(bytes, number);
  append_big_endian(bytes, ends.back(), 8);
  append_big_endian(bytes, algorithms_at);
  append_big_endian(bytes, kFixedBytes + described.size());
  bytes += described;
  append_big_endian(bytes, 0);
  for (const std::uint32_t end : ends) append_big_endian(bytes, end);
  return bytes;
}

}  // namespace shardblast::blast
