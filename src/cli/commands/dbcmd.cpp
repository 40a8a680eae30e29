#include <fmt/ranges.h>

#include <algorithm>

#include "cli/commands/building.hpp"
#include "cli/commands/commands.hpp"
#include "cli/commands/dbcmd.hpp"
#include "cli/overwrite_guard.hpp"
#include "database/names/lists.hpp"
#include "database/search_path.hpp"
#include "search/select_records.hpp"
#include "sequence/word_lines.hpp"
#include "support/choice.hpp"

namespace shardblast::cli {
namespace {

struct DbcmdRequest {
  std::optional<std::string> database;
  std::optional<Molecule> molecule;
  std::optional<std::filesystem::path> taxonomy;
  std::string out;
  bool info = false;
  bool metadata = false;
  std::filesystem::path metadata_prefix;
  bool tax_info = false;
  bool shows_search_path = false;
  std::optional<std::string> list;
  bool recursive = false;
  bool only_outermost = false;
  std::string list_outfmt;
  std::optional<std::string> entry;
  std::optional<std::string> entry_batch;
  RecordFilter taxa;
  std::optional<std::string> mask;
  Excerpt excerpt;
  EntryStyle style;
};

/// START-STOP, or START- for the rest.
std::optional<Range> to_range(std::string_view text) {
  const std::size_t dash = text.find('-');
  if (dash == std::string_view::npos) return std::nullopt;
  const auto first = to_number<std::uint64_t>(text.substr(0, dash)).value_or(0);
  const auto last = text.ends_with('-') ? std::numeric_limits<std::uint64_t>::max()
                                        : to_number<std::uint64_t>(text.substr(dash + 1)).value_or(0);
  if (first == 0 || last < first) return std::nullopt;
  return Range{first, last};
}

FlagGroup database_flags(DbcmdRequest& request) {
  return {
      "Database",
      {{"db", "\"NAME...\"", "here or in BLASTDB", text_into(request.database)},
       {"dbtype", "prot|nucl|guess", "the kind that it must be", molecule_into(request.molecule), "guess"},
       {"out", "FILE", "- is standard output", text_into(request.out), "-"},
       {"info", "", "describe the database", boolean_into(request.info)},
       {"exact_length", "", "has no effect: lengths are exact", {}},
       {"metadata", "", "the same in JSON", boolean_into(request.metadata)},
       {"metadata_output_prefix", "DIR", "goes before the names of its files",
        text_into(request.metadata_prefix)},
       {"tax_info", "", "list its taxa, with -outfmt's %T, %S, %L, %B and %K, and %n for their sequences",
        boolean_into(request.tax_info)},
       {"show_blastdb_search_path", "", "print where databases are looked for",
        boolean_into(request.shows_search_path)},
       {"list", "DIR", "list the databases in a folder", text_into(request.list)},
       {"recursive", "", "and in the folders below it", boolean_into(request.recursive)},
       {"remove_redundant_dbs", "", "but not those that an alias file lists",
        boolean_into(request.only_outermost)},
       {"list_outfmt", "TEXT",
        "a line for each: %f name, %p kind, %t title, %d date, %l letters, %n sequences, %U bytes, %v "
        "version",
        text_into(request.list_outfmt), "%f %p"}}};
}

FlagGroup entry_flags(DbcmdRequest& request) {
  const auto take_range = [&](const Value& value) {
    request.excerpt.range = to_range(value.text);
    if (!request.excerpt.range) value.reject("START-STOP or START-, counted from 1");
  };
  const auto take_strand = [&](const Value& value) {
    request.excerpt.is_minus = choose<bool>(value.flag, value.text, {{"plus", false}, {"minus", true}});
  };
  const auto take_taxa = [&](const Value& value) {
    for (const std::string_view word : split(value.text, ", ")) {
      const auto taxon = to_taxon(word);
      if (!taxon) value.reject("taxon ids, separated by commas");
      request.taxa.taxids.push_back(*taxon);
    }
  };
  EntryStyle& style = request.style;
  return {"Sequences",
          {{"entry", "ID,...|all", "print these", text_into(request.entry)},
           {"entry_batch", "FILE",
            "lines of an identifier, and perhaps a range and a strand; - is standard input",
            text_into(request.entry_batch)},
           {"taxids", "ID,...", "print those of these taxa and their descendants", take_taxa},
           {"taxidlist", "FILE", "the same, from a list of ids", text_into(request.taxa.taxidlist)},
           {"no_taxid_expansion", "", "leave out descendants", boolean_into(request.taxa.no_taxid_expansion)},
           {"mask_sequence_with", "ID", "these masks of a BLAST+ database in lower case",
            text_into(request.mask)},
           {"get_dups", "", "has no effect: every sequence of an identifier is printed", {}},
           {"range", "START-STOP", "only this part of each", take_range},
           {"strand", "plus|minus", "of DNA", take_strand, "plus"},
           {"outfmt", "TEXT",
            "%f for FASTA, or a line for each header: %s sequence, %a accession, %g gi, %i identifier, %o "
            "ordinal, %t title, %l length, %m masks, %T taxon id, %X its leaf taxa, %S and %N their "
            "scientific names, %L and %C their common ones, %B BLAST name, %K kingdom",
            text_into(style.outfmt), "%f"},
           {"line_length", "N", "the letters in a line of FASTA",
            number_into<std::uint64_t>(style.line_length, 1), "80"},
           {"target_only", "", "of a sequence's headers, only the one asked for",
            boolean_into(style.target_only)},
           {"ctrl_a", "", "join a sequence's headers with Ctrl-A", boolean_into(style.ctrl_a)},
           {"long_seqids", "", "whole identifiers in FASTA, not accessions", boolean_into(style.long_seqids)},
           {"taxonomy", "DIR",
            "holds NCBI's taxdb or its taxonomy dump; by default the database's folder, or BLASTDB",
            text_into(request.taxonomy)}}};
}

std::vector<Entry> entries_of(const DbcmdRequest& request) {
  std::vector<Entry> entries;
  const std::string listed = request.entry.value_or("");
  for (const std::string_view id : split(listed, ", ")) entries.push_back({std::string(id), request.excerpt});
  const auto add = [&](std::span<const std::string_view> words) {
    Excerpt& excerpt =
        entries.emplace_back(Entry{std::string(unquoted(words.front())), request.excerpt}).excerpt;
    for (const std::string_view word : words.subspan(1)) {
      if (word == "plus" || word == "minus") {
        excerpt.is_minus = word == "minus";
        continue;
      }
      if (word.find('-') == std::string_view::npos) return false;
      // Scripts that add flanks to a hit ask for such, and BLAST+ goes on.
      excerpt.range = to_range(word);
      if (!excerpt.range)
        tell(fmt::format("warning: {} is no range, so all of {} is printed", shown(word),
                         shown(words.front())));
    }
    return true;
  };
  if (request.entry_batch) for_each_word_line(*request.entry_batch, "'ID [START-STOP] [plus|minus]'", add);
  return entries;
}

Database open_database(const DbcmdRequest& request) {
  if (!request.database) fail(Fault::kInput, "dbcmd needs -db");
  OpenOptions options;
  if (request.mask) options.mask = {*request.mask, MaskEffect::kShown};
  Database database(*request.database, request.molecule, tell, options);
  require_molecule(database.names().front(), database.index().molecule, request.molecule);
  return database;
}

bool asks_for_taxa(const DbcmdRequest& request) {
  return !request.taxa.taxids.empty() || request.taxa.taxidlist;
}

bool shows_names(std::string_view outfmt) {
  bool found = false;
  std::string unused;
  expand_fields(outfmt, unused, [&](char letter) {
    found = found || std::string_view("SNLCBK").find(letter) != std::string_view::npos;
  });
  return found;
}

/// Returns the identifiers that are not found.
std::vector<std::string> answer(DbcmdRequest& request, const Database& database, const Output& out) {
  EntryStyle& style = request.style;
  if (request.tax_info && style.outfmt == "%f") style.outfmt = "%T\t%S\t%L\t%K\t%B";
  if (shows_names(style.outfmt)) style.names = TaxonNames(request.taxonomy, database, tell);
  if (request.info) {
    out.write(info_text(database));
  } else if (request.metadata) {
    out.write(metadata_of(database, request.metadata_prefix));
  } else if (request.tax_info) {
    out.write(taxa_text(database, style.names, style.outfmt));
  } else if (asks_for_taxa(request)) {
    World alone;
    request.taxa.taxonomy = request.taxonomy;
    write_all_entries(database, select_records(alone, database, request.taxa, std::nullopt, tell),
                      request.excerpt, style, out);
  } else if (request.entry == "all") {
    write_all_entries(database, Selection(database.index()), request.excerpt, style, out);
  } else {
    return write_entries(database, entries_of(request), style, out);
  }
  return {};
}

void write_list(const DbcmdRequest& request, const ParsedFlags& flags) {
  const std::deque<Database> listed =
      open_listed(request.list.value(), request.recursive, request.molecule, request.only_outermost);
  std::vector<std::filesystem::path> inputs;
  for (const Database& each : listed) std::ranges::copy(each.files(), std::back_inserter(inputs));
  refuse_to_overwrite(flags, {"out"}, inputs);
  Output out(request.out);
  out.write(list_text(listed, request.list_outfmt));
  out.finish();
}

std::string search_path_text() {
  std::vector<std::string> folders{std::filesystem::current_path()};
  std::ranges::copy(blastdb_folders(), std::back_inserter(folders));
  return fmt::format("{}::\n", fmt::join(folders, ":"));
}

}  // namespace

void run_dbcmd(Arguments arguments) {
  DbcmdRequest request;
  const ParsedFlags flags = parse_flags("dbcmd -db NAME -info|-entry IDS|-entry_batch FILE [OPTIONS]",
                                        {database_flags(request), entry_flags(request)}, arguments);
  if (flags.answer) return print(*flags.answer);
  const std::array jobs{request.info,
                        request.metadata,
                        request.tax_info,
                        request.shows_search_path,
                        request.list.has_value(),
                        request.entry.has_value(),
                        request.entry_batch.has_value(),
                        asks_for_taxa(request)};
  if (std::ranges::count(jobs, true) != 1)
    fail(Fault::kInput,
         "dbcmd needs one of -info, -list, -entry, -entry_batch, -taxids, -tax_info and -metadata");
  if (request.shows_search_path) return print(search_path_text());
  if (request.list) return write_list(request, flags);
  const Database database = open_database(request);
  refuse_to_overwrite(flags, {"out"}, files_with_taxonomy(request.taxonomy, database));
  Output out(request.out);
  const std::vector<std::string> missing = answer(request, database, out);
  out.finish();  // as with blastdbcmd, the entries that exist are delivered
  for (const std::string& id : missing) tell("Entry not found: " + id);
  if (!missing.empty()) fail(Fault::kInput, "the database lacks {} of the entries", missing.size());
}

}  // namespace shardblast::cli
