#include "database/hdf5/key_index.hpp"

#include <algorithm>

#include "database/names/seq_id.hpp"
#include "sequence/alphabet.hpp"
#include "support/sort_unique.hpp"
#include "support/text.hpp"

namespace shardblast {
namespace {

constexpr int kRecordBits = 24;
constexpr std::uint64_t kRecordMask = (std::uint64_t{1} << kRecordBits) - 1;
constexpr std::uint64_t kPageEntries = kPageBytes / sizeof(std::uint64_t);

/// The same in any case of letters, and for any version.
std::uint64_t hash_of(std::string_view key) {
  const std::string plain = upper_case(without_version(key));
  return checksum(std::as_bytes(std::span(plain))) & ~kRecordMask;
}

void add_matches(std::span<const std::uint64_t> entries, std::uint64_t hash,
                 std::vector<std::uint64_t>& records) {
  for (auto at = std::ranges::lower_bound(entries, hash); at != entries.end() && (*at & ~kRecordMask) == hash;
       ++at)
    records.push_back(*at & kRecordMask);
}

}  // namespace

std::vector<std::uint64_t> make_key_index(std::string_view titles,
                                          std::span<const std::uint64_t> title_bounds) {
  std::vector<std::uint64_t> entries;
  for (std::uint64_t record = 0; record + 1 < title_bounds.size(); ++record) {
    for (const std::string_view header :
         split(titles.substr(title_bounds[record], title_bounds[record + 1] - title_bounds[record]), "\1")) {
      const SeqId id = parse_seq_id(identifier(header));
      for (const std::string_view key : id.keys()) {
        const std::uint64_t entry = hash_of(key) | record;
        if (entries.empty() || entries.back() != entry) entries.push_back(entry);
      }
    }
  }
  std::ranges::sort(entries);
  return entries;
}

std::vector<std::uint64_t> find_in_key_index(const ChunkArrays& arrays, std::size_t chunk,
                                             std::uint64_t records, const KeySet& keys) {
  const std::vector<std::uint64_t>& hashes =
      keys.once_for("",
                    [&] {
                      std::vector<std::uint64_t> all(keys.all().size());
                      std::ranges::transform(keys.all(), all.begin(), hash_of);
                      return all;
                    })
          .value();
  const std::uint64_t count = arrays.bytes(chunk, ChunkArray::kKeys) / sizeof(std::uint64_t);
  const auto read = [&](std::uint64_t begin, std::uint64_t end) {
    return arrays.values<std::uint64_t>(chunk, ChunkArray::kKeys, begin, end - begin);
  };
  std::vector<std::uint64_t> found;
  if (hashes.size() * 8 * kPageEntries >= count) {
    for (const std::uint64_t entry : read(0, count)) {
      if (std::ranges::binary_search(hashes, entry & ~kRecordMask)) found.push_back(entry & kRecordMask);
    }
  } else {
    // Hashes are spread evenly, so each lies near its share of the entries.
    for (const std::uint64_t hash : hashes) {
      const std::uint64_t guess = (hash >> 32) * count >> 32;
      for (std::uint64_t reach = kPageEntries;; reach *= 4) {
        const std::vector<std::uint64_t> near =
            read(guess - std::min(guess, reach), std::min(count, guess + reach));
        if ((guess > reach && near.front() >= hash) ||
            (guess + reach < count && near.back() <= (hash | kRecordMask)))
          continue;
        add_matches(near, hash, found);
        break;
      }
    }
  }
  sort_unique(found);
  found.erase(std::ranges::lower_bound(found, records), found.end());
  return found;
}

}  // namespace shardblast
