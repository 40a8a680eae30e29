#include "database/blast/list_files.hpp"

#include <algorithm>

#include "database/blast/bytes.hpp"
#include "database/blast/index_file.hpp"
#include "database/index.hpp"

namespace shardblast::blast {

std::string gi_list_bytes(std::span<const std::uint64_t> gis) {
  const bool are_long = !gis.empty() && gis.back() > UINT32_MAX;
  std::string bytes(are_long ? "\xFF\xFF\xFF\xFC" : "\xFF\xFF\xFF\xFF");
  append_big_endian(bytes, gis.size());
  for (const std::uint64_t gi : gis) append_big_endian(bytes, gi, are_long ? 8 : 4);
  return bytes;
}

std::string seq_id_list_bytes(std::span<const std::string> ids, std::string_view title) {
  constexpr std::size_t kLongLength = 0xff;
  const std::string date = blast_date(time_now());
  std::string rest;
  append_little_endian<std::uint64_t>(rest, ids.size());
  append_little_endian(rest, static_cast<std::uint32_t>(title.size()));
  rest.append(title).append(1, static_cast<char>(date.size())).append(date);
  append_little_endian<std::uint64_t>(rest, 0);  // it is tied to no database
  for (const std::string& id : ids) {
    rest += static_cast<char>(std::min(id.size(), kLongLength));
    if (id.size() >= kLongLength) append_little_endian(rest, static_cast<std::uint32_t>(id.size()));
    rest += id;
  }
  std::string bytes(1, '\0');
  append_little_endian<std::uint64_t>(bytes, 1 + sizeof(std::uint64_t) + rest.size());
  return bytes + rest;
}

}  // namespace shardblast::blast
