#include "database/blast/index_file.hpp"

#include <fmt/chrono.h>

#include <algorithm>
#include <ctime>

#include "database/blast/bytes.hpp"

namespace shardblast::blast {

std::string IndexHeader::bytes(Molecule molecule) const {
  std::string text;
  const auto add_string = [&](std::string_view value) {
    append_big_endian(text, value.size());
    text += value;
  };
  append_big_endian(text, version);
  append_big_endian(text, molecule == Molecule::kProtein ? 1 : 0);
  if (version >= 5) append_big_endian(text, volume);
  add_string(title);
  if (version >= 5) add_string(lookup_file);
  std::string padded = date;
  while ((text.size() + 4 + padded.size()) % 8 != 0) padded += '\0';
  add_string(padded);
  append_big_endian(text, records);
  append_little_endian(text, letters);
  append_big_endian(text, longest);
  return text;
}

IndexFile::IndexFile(const Name& name) : file_(name.file("in")) {
  std::uint64_t& at = header_bytes_;
  std::string start;
  const auto take = [&](std::uint64_t count) {
    if (at + count > start.size())
      start = file_.read({0, std::max(at + count, std::min<std::uint64_t>(file_.size(), 4096))});
    at += count;
    return start.substr(at - count, count);
  };
  const auto number = [&] { return static_cast<std::uint32_t>(big_endian(take(4))); };
  header_.version = number();
  if (header_.version != 4 && header_.version != 5)
    fail(Fault::kDatabase, "{} is damaged, or no BLAST+ database of version 4 or 5", file_.name());
  const bool is_protein = name.molecule == Molecule::kProtein;
  if (number() != (is_protein ? 1 : 0)) fail_damaged(file_.name(), "it is of the other molecule");
  if (header_.version == 5) header_.volume = number();
  header_.title = take(number());
  if (header_.version == 5) header_.lookup_file = take(number());
  header_.date = take(number());
  header_.date.erase(std::min(header_.date.find('\0'), header_.date.size()));
  header_.records = number();
  header_.letters = little_endian<std::uint64_t>(take(8));
  header_.longest = number();
  if (header_.records > 0 &&
      place_of(is_protein ? Offsets::kSequences : Offsets::kAmbiguities, header_.records + 1) > file_.size())
    fail_damaged(file_.name(), "it ends too soon");
}

std::uint64_t IndexFile::place_of(Offsets kind, std::uint64_t record) const {
  return header_bytes_ + 4 * (static_cast<std::uint64_t>(kind) * (header_.records + 1) + record);
}

std::vector<std::uint32_t> IndexFile::offsets(Offsets kind, std::uint64_t first, std::uint64_t count) const {
  std::vector<std::uint32_t> values(count);
  file_.read_at(place_of(kind, first), std::as_writable_bytes(std::span(values)));
  for (std::uint32_t& value : values) value = __builtin_bswap32(value);
  if (!std::ranges::is_sorted(values)) fail_damaged(file_.name(), "its offsets are out of order");
  return values;
}

std::vector<ByteRange> IndexFile::ranges(Offsets kind, std::uint64_t first,
                                         std::span<const std::uint64_t> records) const {
  std::vector<ByteRange> places;
  places.reserve(records.size());
  for (const std::uint64_t record : records)
    places.push_back({place_of(kind, first + record), place_of(kind, first + record + 2)});
  std::vector<ByteRange> found(records.size());
  file_.read_each(places, [&](std::size_t at, std::string_view bytes) {
    found[at] = {big_endian(bytes.substr(0, 4)), big_endian(bytes.substr(4))};
    if (found[at].begin > found[at].end) fail_damaged(file_.name(), "its offsets are out of order");
  });
  return found;
}

std::string blast_date(const std::string& created) {
  std::tm time{};
  if (::strptime(created.c_str(), "%FT%TZ", &time) == nullptr) return created;
  return fmt::format("{0:%b} {1}, {0:%Y}  {2}:{0:%M %p}", time, time.tm_mday, (time.tm_hour + 11) % 12 + 1);
}

std::string created_of(const std::string& date) {
  std::tm time{};
  if (::strptime(date.c_str(), "%b %d, %Y %I:%M %p", &time) == nullptr) return date;
  return fmt::format("{:%FT%TZ}", time);
}

}  // namespace shardblast::blast
