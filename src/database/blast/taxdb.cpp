#include "database/blast/taxdb.hpp"

#include <sqlite3.h>

#include <algorithm>
#include <memory>
#include <ranges>
#include <unordered_set>

#include "database/blast/bytes.hpp"
#include "support/checksum.hpp"

namespace shardblast::blast {
namespace {

constexpr std::size_t kEntryBytes = 8;

}  // namespace

Taxdb::Taxdb(const std::filesystem::path& index)
    : names_(std::filesystem::path(index).replace_extension(".btd")) {
  constexpr std::uint64_t kMark = 0x8739;
  constexpr std::uint64_t kStartBytes = 24;
  const HeldFile file(index);
  if (big_endian(file.read({0, 4})) != kMark) fail_damaged(file.name(), "it is no index of taxa");
  entries_ = file.read({kStartBytes, kStartBytes + kEntryBytes * big_endian(file.read({4, 8}))});
}

std::optional<TaxonName> Taxdb::find(TaxonId taxon) const {
  const auto number = [&](std::uint32_t entry, std::size_t from) {
    return big_endian(std::string_view(entries_).substr(entry * kEntryBytes + from, 4));
  };
  const auto all =
      std::views::iota(std::uint32_t{0}, static_cast<std::uint32_t>(entries_.size() / kEntryBytes));
  const auto found =
      std::ranges::lower_bound(all, taxon, {}, [&](std::uint32_t entry) { return number(entry, 0); });
  if (found == all.end() || number(*found, 0) != taxon) return std::nullopt;
  const std::string text =
      names_.read({number(*found, 4), found + 1 == all.end() ? names_.size() : number(*found + 1, 4)});
  TaxonName name;
  std::string_view rest = text;
  for (std::string* field : {&name.scientific, &name.common, &name.blast, &name.kingdom}) {
    const std::string_view own = rest.substr(0, rest.find('\t'));
    if (!own.empty()) *field = own;
    rest.remove_prefix(std::min(rest.size(), own.size() + 1));
  }
  return name;
}

std::uint64_t Taxdb::checksum() const {
  return shardblast::checksum(std::as_bytes(std::span(entries_))) + names_.size();
}

std::vector<TaxonId> descendants_in_sqlite(const std::filesystem::path& path,
                                           const std::vector<TaxonId>& taxa) {
  sqlite3* opened = nullptr;
  // Without locks, which many cluster file systems lack.
  const int status = sqlite3_open_v2(absolute(path).c_str(), &opened, SQLITE_OPEN_READONLY, "unix-none");
  const std::unique_ptr<sqlite3, decltype(&sqlite3_close)> database(opened, sqlite3_close);
  const auto check = [&](int result) {
    if (result != SQLITE_OK && result != SQLITE_ROW && result != SQLITE_DONE)
      fail(Fault::kDatabase, "{} is damaged, or cannot be read: {}", path.string(), sqlite3_errmsg(opened));
    return result;
  };
  check(status);
  sqlite3_stmt* prepared = nullptr;
  check(sqlite3_prepare_v2(opened, "SELECT taxid FROM TaxidInfo WHERE parent = ?", -1, &prepared, nullptr));
  const std::unique_ptr<sqlite3_stmt, decltype(&sqlite3_finalize)> statement(prepared, sqlite3_finalize);

  std::unordered_set<TaxonId> seen(taxa.begin(), taxa.end());
  std::vector<TaxonId> found(seen.begin(), seen.end());
  for (std::size_t at = 0; at < found.size(); ++at) {
    if (found[at] == 0) continue;  // which stands for no taxon, and may be the root's parent
    check(sqlite3_bind_int64(prepared, 1, found[at]));
    while (check(sqlite3_step(prepared)) == SQLITE_ROW) {
      const auto child = static_cast<TaxonId>(sqlite3_column_int64(prepared, 0));
      if (seen.insert(child).second) found.push_back(child);
    }
    check(sqlite3_reset(prepared));
  }
  return found;
}

}  // namespace shardblast::blast
