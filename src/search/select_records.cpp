#include "search/select_records.hpp"

#include <algorithm>
#include <iterator>
#include <utility>

#include "cluster/message.hpp"
#include "cluster/together.hpp"
#include "database/names/lists.hpp"
#include "database/names/seq_id.hpp"
#include "database/names/sorted_keys.hpp"
#include "database/names/taxonomy.hpp"
#include "database/sieve.hpp"
#include "support/checksum.hpp"
#include "support/fail.hpp"
#include "support/host_memory.hpp"

namespace shardblast {
namespace {

bool lists_taxa(const RecordFilter& filter) { return !filter.taxids.empty() || filter.taxidlist; }
bool lists_seq_ids(const RecordFilter& filter) { return !filter.seqids.empty() || filter.seqidlist; }

/// Checkpoints store it: of the taxa, the identifiers and the sense, with each list and string after its
/// size.
class ListChecksum {
 public:
  ListChecksum(const std::vector<TaxonId>& taxa, std::uint64_t seq_ids) {
    add_value(std::uint64_t{taxa.size()});
    sum_.add(std::as_bytes(std::span(taxa)));
    add_value(seq_ids);
  }
  void add(std::string_view seq_id) {
    add_value(std::uint64_t{seq_id.size()});
    sum_.add(std::as_bytes(std::span(seq_id)));
  }
  std::uint64_t finish(bool is_negative) {
    add_value(is_negative);
    return sum_.value();
  }

 private:
  void add_value(auto value) { sum_.add(std::as_bytes(std::span(&value, 1))); }

  RunningChecksum sum_;
};

HeaderRule read_taxon_rule(const Database& database, const RecordFilter& filter, const Notify& notify) {
  std::vector<TaxonId> taxa = filter.taxids;
  if (filter.taxidlist)
    std::ranges::copy(read_taxon_list({*filter.taxidlist, filter.list_text}), std::back_inserter(taxa));
  if (!database.index().has(kHasTaxa))
    fail(Fault::kDatabase, "{} needs a database with taxon ids; see makedb's -taxid_map", flag_of(filter));
  const MergedTaxa merged(filter.taxonomy, database);
  for (TaxonId& taxon : taxa) taxon = merged.current(taxon);
  std::ranges::sort(taxa);
  if (!filter.no_taxid_expansion) {
    if (auto all = with_descendants(taxa, filter.taxonomy, database)) {
      taxa = std::move(*all);
    } else {
      notify(fmt::format(
          "warning: {} takes the ids as they are: their descendants need NCBI's taxonomy4blast.sqlite3 or "
          "nodes.dmp beside the "
          "database, in BLASTDB or in -taxonomy DIR; -no_taxid_expansion says that none are wanted",
          flag_of(filter)));
    }
  }
  const std::uint64_t checksum = ListChecksum(taxa, 0).finish(filter.is_negative);
  return {filter.is_negative, merged.with_retired(std::move(taxa)), checksum};
}

HeaderRule sift_taxa(World& world, Sieve& sieve, const std::function<HeaderRule()>& read) {
  HeaderRule rule;
  together(world, [&] {
    if (world.is_root()) rule = read();
  });
  rule = unpack<HeaderRule>(world.broadcast(pack(rule)));
  together(world, [&] { sieve.pass_taxa(rule); });
  return rule;
}

HeaderRule sift_seq_ids(World& world, Sieve& sieve, const RecordFilter& filter, std::uint64_t memory) {
  SortedKeys keys(memory);
  together(world, [&] {
    if (!world.is_root()) return;
    const auto add = [&](std::string_view id) { keys.add(seq_id_key(id)); };
    std::ranges::for_each(filter.seqids, add);
    if (filter.seqidlist) read_seq_id_list({*filter.seqidlist, filter.list_text}, add);
  });
  ListChecksum sum({}, keys.size());
  while (true) {
    std::string portion;
    together(world, [&] {
      portion = keys.next_portion();
      for (const std::string_view key : SortedKeys::keys_of(portion)) sum.add(key);
    });
    portion = world.broadcast(std::move(portion));
    if (portion.empty()) break;
    together(world, [&] { sieve.note_seq_ids(portion); });
  }
  together(world, [&] { sieve.pass_seq_ids(filter.is_negative); });
  return {.is_negative = filter.is_negative,
          .checksum = unpack<std::uint64_t>(world.broadcast(pack(sum.finish(filter.is_negative))))};
}

/// As in BLAST+, taxa that match nothing are an error, and identifiers a warning.
void report_empty(const RecordFilter& filter, const Notify& notify) {
  const std::string message = fmt::format("{} leaves none of the database's sequences", flag_of(filter));
  if (lists_taxa(filter) && !filter.is_negative) fail(Fault::kDatabase, "{}", message);
  notify("warning: " + message);
}

Selection gather(World& world, const Database& database, const Sieve& sieve, HeaderRule rule) {
  std::vector<ChunkSelection> chunks;
  for (const std::string& share : world.all_gather(pack(sieve.chunks())))
    std::ranges::move(unpack<std::vector<ChunkSelection>>(share), std::back_inserter(chunks));
  if (database.is_restricted()) {
    // A checkpoint must notice a change in an alias file's lists.
    std::ranges::sort(chunks, {}, &ChunkSelection::chunk);
    for (const ChunkSelection& chunk : chunks)
      rule.checksum = checksum_of(std::vector{rule.checksum, checksum_of(chunk.bits)});
  }
  return {database.index(), std::move(rule), chunks};
}

Selection select_members(World& world, const Database& database, const Notify& notify) {
  if (!database.is_restricted()) return Selection(database.index());
  Sieve sieve(database, static_cast<std::size_t>(world.rank()), static_cast<std::size_t>(world.size()));
  together(world, [&] { sieve.pass_members(); });
  Selection selection = gather(world, database, sieve, {});
  if (world.is_root() && selection.is_empty())
    notify(fmt::format("warning: the alias files of {} leave no sequences",
                       database.given_names().front().string()));
  return selection;
}

}  // namespace

std::string flag_of(const RecordFilter& filter) {
  const char* taxa = filter.taxidlist ? "taxidlist" : "taxids";
  return fmt::format("-{}{}", filter.is_negative ? "negative_" : "", lists_taxa(filter) ? taxa : "seqidlist");
}

Selection select_records(World& world, const Database& database, const std::optional<RecordFilter>& given,
                         std::optional<std::uint64_t> host_memory, const Notify& notify) {
  if (!given) {
    Selection selection = select_members(world, database, notify);
    selection.state(database.stated_totals().value_or(Totals()));
    selection.state(database.totals_for_statistics());
    return selection;
  }
  const RecordFilter& filter = *given;
  together(world, [&] {
    if (lists_taxa(filter) == lists_seq_ids(filter))
      fail(Fault::kInput, "a filter of records needs either taxa or identifiers");
  });
  Sieve sieve(database, static_cast<std::size_t>(world.rank()), static_cast<std::size_t>(world.size()));
  const std::uint64_t memory =
      host_memory.value_or(host_memory_limit() / static_cast<std::uint64_t>(world.local_size()));
  HeaderRule rule = lists_taxa(filter)
                        ? sift_taxa(world, sieve, [&] { return read_taxon_rule(database, filter, notify); })
                        : sift_seq_ids(world, sieve, filter, memory / 6);
  Selection selection = gather(world, database, sieve, std::move(rule));
  selection.state(database.totals_for_statistics());
  together(world, [&] {
    if (world.is_root() && selection.is_empty()) report_empty(filter, notify);
  });
  return selection;
}

}  // namespace shardblast
