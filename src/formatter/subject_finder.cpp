#include "formatter/subject_finder.hpp"

#include <algorithm>
#include <map>

#include "database/names/key_set.hpp"
#include "database/names/seq_id.hpp"
#include "support/fail.hpp"
#include "support/text.hpp"

namespace shardblast {
namespace {

constexpr std::uint64_t kUnknown = UINT64_MAX;

bool is_named(const Header& header, std::string_view key) {
  const SeqId id = parse_seq_id(header.word);
  return id.versioned == key || id.gi == key;
}

/// Where the archive gives the ordinal, no look-up is needed.
std::uint64_t stated_ordinal(const Database& database, bool is_file, const ArchivedHsp& hsp) {
  const std::string_view id = hsp.ids[1];
  const std::string_view numbered = is_file ? "lcl|Subject_" : "gnl|BL_ORD_ID|";
  if (const auto number =
          id.starts_with(numbered) ? to_number<std::uint64_t>(id.substr(numbered.size())) : std::nullopt)
    return *number - (is_file ? 1 : 0);
  const asn::Value* stated = hsp.score("subject_ordinal");
  const auto ordinal = stated != nullptr ? static_cast<std::uint64_t>(stated->integer()) : kUnknown;
  if (ordinal >= database.index().records()) return kUnknown;
  const std::string title = database.title(ordinal);
  const std::string key = seq_id_key(id);
  const auto has_key = [&](const Header& header) { return is_named(header, key); };
  return std::ranges::any_of(split_headers(title), has_key) ? ordinal : kUnknown;
}

using Ordinals = std::map<std::string, std::uint64_t>;

void look_up(const Database& database, Ordinals& ordinals) {
  std::vector<std::string_view> wanted;
  for (const auto& [key, ordinal] : ordinals) wanted.emplace_back(key);
  const KeySet keys(std::move(wanted));
  for (std::size_t chunk = 0; chunk < database.index().chunks.size(); ++chunk) {
    for_each_named(database, chunk, keys, [&](const RecordHeaders& record) {
      for (const Header& header : record.headers) {
        const SeqId id = parse_seq_id(header.word);
        for (const std::string& key : {id.versioned, id.gi}) {
          if (const auto found = ordinals.find(key); found != ordinals.end())
            found->second = std::min(found->second, record.ordinal);
        }
      }
    });
  }
}

}  // namespace

std::vector<std::uint64_t> find_subjects(const Database& database, bool is_file,
                                         std::span<const ArchivedHsp> hsps) {
  std::vector<std::uint64_t> ordinals;
  Ordinals named;
  for (const ArchivedHsp& hsp : hsps) {
    if (ordinals.emplace_back(stated_ordinal(database, is_file, hsp)) == kUnknown)
      named[seq_id_key(hsp.ids[1])] = kUnknown;
  }
  if (!named.empty()) look_up(database, named);
  for (std::size_t at = 0; at < hsps.size(); ++at) {
    if (ordinals[at] == kUnknown) ordinals[at] = named.at(seq_id_key(hsps[at].ids[1]));
    if (ordinals[at] >= database.index().records())
      fail(Fault::kDatabase, "the archive's subject {} is not in the database, which may have changed",
           hsps[at].ids[1]);
  }
  return ordinals;
}

}  // namespace shardblast
