#include "database/record_filter.hpp"

#include <algorithm>
#include <functional>

#include "cluster/message.hpp"
#include "database/names/seq_id.hpp"

namespace shardblast {

bool RecordFilter::keeps(const Header& header) const {
  if (seq_ids.empty()) return std::ranges::binary_search(taxa, header.taxon) != is_negative;
  const SeqId id = parse_seq_id(header.word);
  const auto is_listed = [&](std::string_view key) {
    return std::ranges::binary_search(seq_ids, key, std::less{});
  };
  return std::ranges::any_of(id.keys(), is_listed) != is_negative;
}

std::uint64_t RecordFilter::checksum() const {
  const std::string bytes = pack(*this);
  return shardblast::checksum(std::as_bytes(std::span(bytes)));
}

}  // namespace shardblast
