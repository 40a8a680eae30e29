#include "cli/flags/filter_flags.hpp"

#include <algorithm>
#include <iterator>

#include "cli/commands/commands.hpp"
#include "cluster/message.hpp"
#include "cluster/together.hpp"
#include "database/names/seq_id.hpp"
#include "database/names/taxonomy.hpp"
#include "database/record_filter.hpp"
#include "sequence/word_lines.hpp"

namespace shardblast::cli {
namespace {

std::vector<TaxonId> read_taxa(const Value& flag) {
  std::vector<TaxonId> taxa;
  const auto add = [&](const auto& words) {
    return std::ranges::all_of(words, [&](std::string_view word) {
      const auto taxon = to_number<TaxonId>(word);
      if (taxon) taxa.push_back(*taxon);
      return taxon.has_value();
    });
  };
  if (flag.flag.ends_with("list")) {
    for_each_word_line(flag.text, "a taxon id", add, ", \t");
  } else if (!add(split(flag.text, ", ")) || taxa.empty()) {
    flag.reject("taxon ids, separated by commas");
  }
  std::ranges::sort(taxa);
  return taxa;
}

std::vector<std::string> read_seq_ids(const std::filesystem::path& path) {
  std::vector<std::string> ids;
  for_each_word_line(path, "an identifier, as text", [&](const auto& words) {
    ids.push_back(seq_id_key(words.front().substr(words.front().starts_with('>') ? 1 : 0)));
    return true;
  });
  std::ranges::sort(ids);
  return ids;
}

RecordFilter read_filter(const Value& flag, const FilterRequest& request, const Database& database) {
  const bool is_negative = flag.flag.starts_with("-negative");
  if (flag.flag.ends_with("seqidlist"))
    return {.seq_ids = read_seq_ids(flag.text), .is_negative = is_negative};
  const std::vector<TaxonId> taxa = read_taxa(flag);
  if (!database.index().has(kHasTaxa))
    fail(Fault::kDatabase, "{} needs a database with taxon ids; see makedb's -taxid_map", flag.flag);
  if (request.no_taxid_expansion) return {.taxa = taxa, .is_negative = is_negative};
  const auto nodes = find_taxonomy_file("nodes.dmp", request.taxonomy, database);
  if (!nodes) {
    fail(Fault::kDatabase,
         "{} includes descendants, which needs NCBI's nodes.dmp beside the database, in BLASTDB or in "
         "-taxonomy "
         "DIR; -no_taxid_expansion takes ids as they are",
         flag.flag);
  }
  return {.taxa = with_descendants(taxa, *nodes), .is_negative = is_negative};
}

/// As in BLAST+, taxa that match nothing are an error, and identifiers a warning.
void report_empty(const Value& flag) {
  const std::string message =
      fmt::format("{} {} leaves none of the database's sequences", flag.flag, flag.text);
  if (flag.flag.starts_with("-taxid")) fail(Fault::kDatabase, "{}", message);
  tell("warning: " + message);
}

}  // namespace

std::optional<std::filesystem::path> FilterRequest::file() const {
  if (!flag || !flag->flag.ends_with("list")) return std::nullopt;
  return flag->text;
}

FlagGroup filter_flags(FilterRequest& request) {
  const Take take = [&request](const Value& value) {
    if (request.flag) fail(Fault::kInput, "{} cannot go with {}", value.flag, request.flag->flag);
    request.flag = value;
  };
  return {"Part of a database",
          {{"taxids", "ID,...", "search only these taxa and their descendants", take},
           {"taxidlist", "FILE", "the same, with an id on each line", take},
           {"negative_taxids", "ID,...", "search all but these taxa and their descendants", take},
           {"negative_taxidlist", "FILE", "the same, with an id on each line", take},
           {"seqidlist", "FILE", "search only these sequences, with an identifier on each line", take},
           {"negative_seqidlist", "FILE", "search all but these", take},
           {"no_taxid_expansion", "", "leave out descendants", boolean_into(request.no_taxid_expansion)},
           {"taxonomy", "DIR",
            "holds NCBI's nodes.dmp and names.dmp; by default the database's folder, or BLASTDB",
            text_into(request.taxonomy)}}};
}

void apply_filter(World& world, const FilterRequest& request, Database& database) {
  if (!request.flag) return;
  const Value& flag = *request.flag;
  std::string message;
  together(world, [&] {
    if (world.is_root()) message = pack(read_filter(flag, request, database));
  });
  const auto filter = std::make_shared<RecordFilter>(unpack<RecordFilter>(world.all_gather(message).front()));
  together(world, [&] {
    message = pack(filter_chunks(database, *filter, static_cast<std::size_t>(world.rank()),
                                 static_cast<std::size_t>(world.size())));
  });
  std::vector<ChunkSelection> chunks;
  for (const std::string& share : world.all_gather(message))
    std::ranges::move(unpack<std::vector<ChunkSelection>>(share), std::back_inserter(chunks));
  database.select(Selection(database, filter, chunks));
  together(world, [&] {
    if (world.is_root() && database.selection().is_empty()) report_empty(flag);
  });
}

}  // namespace shardblast::cli
