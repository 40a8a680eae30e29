#include <algorithm>

#include "cli/commands/commands.hpp"
#include "cli/commands/dbcmd.hpp"
#include "cli/overwrite_guard.hpp"
#include "sequence/word_lines.hpp"
#include "support/choice.hpp"

namespace shardblast::cli {
namespace {

struct Request {
  std::optional<std::string> database;
  std::optional<Molecule> molecule;
  std::optional<std::filesystem::path> taxonomy;
  std::string out;
  bool info = false;
  std::optional<std::string> list;
  bool recursive = false;
  std::string list_outfmt;
  std::optional<std::string> entry;
  std::optional<std::string> entry_batch;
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

FlagGroup database_flags(Request& request) {
  const auto take_type = [&](const Value& value) {
    request.molecule = choose<std::optional<Molecule>>(
        value.flag, value.text,
        {{"guess", std::nullopt}, {"prot", Molecule::kProtein}, {"nucl", Molecule::kNucleotide}});
  };
  return {"Database",
          {{"db", "\"NAME...\"", "here or in BLASTDB", text_into(request.database)},
           {"dbtype", "prot|nucl|guess", "the kind that it must be", take_type, "guess"},
           {"out", "FILE", "- is standard output", text_into(request.out), "-"},
           {"info", "", "describe the database", boolean_into(request.info)},
           {"list", "DIR", "list the databases in a folder", text_into(request.list)},
           {"recursive", "", "and in the folders below it", boolean_into(request.recursive)},
           {"list_outfmt", "TEXT",
            "a line for each: %f name, %p kind, %t title, %d date, %l letters, %n sequences, %U bytes, %v "
            "version",
            text_into(request.list_outfmt), "%f %p"}}};
}

FlagGroup entry_flags(Request& request) {
  const auto take_range = [&](const Value& value) {
    request.excerpt.range = to_range(value.text);
    if (!request.excerpt.range) value.reject("START-STOP or START-, counted from 1");
  };
  const auto take_strand = [&](const Value& value) {
    request.excerpt.is_minus = choose<bool>(value.flag, value.text, {{"plus", false}, {"minus", true}});
  };
  EntryStyle& style = request.style;
  return {"Sequences",
          {{"entry", "ID,...|all", "print these", text_into(request.entry)},
           {"entry_batch", "FILE",
            "lines of an identifier, and perhaps a range and a strand; - is standard input",
            text_into(request.entry_batch)},
           {"range", "START-STOP", "only this part of each", take_range},
           {"strand", "plus|minus", "of DNA", take_strand, "plus"},
           {"outfmt", "TEXT",
            "%f for FASTA, or a line for each header: %s sequence, %a accession, %g gi, %i identifier, %o "
            "ordinal, "
            "%t title, %l length, %T taxon id, %X with its leaf taxa, %S scientific name",
            text_into(style.outfmt), "%f"},
           {"line_length", "N", "the letters in a line of FASTA",
            number_into<std::uint64_t>(style.line_length, 1), "80"},
           {"target_only", "", "of a sequence's headers, only the one asked for",
            boolean_into(style.target_only)},
           {"ctrl_a", "", "join a sequence's headers with Ctrl-A", boolean_into(style.ctrl_a)},
           {"long_seqids", "", "whole identifiers in FASTA, not accessions", boolean_into(style.long_seqids)},
           {"taxonomy", "DIR", "holds names.dmp; by default the database's folder, or BLASTDB",
            text_into(request.taxonomy)}}};
}

std::vector<Entry> entries_of(const Request& request) {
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
      excerpt.range = to_range(word);
      if (!excerpt.range) return false;
    }
    return true;
  };
  if (request.entry_batch) for_each_word_line(*request.entry_batch, "'ID [START-STOP] [plus|minus]'", add);
  return entries;
}

std::optional<Database> open_database(const Request& request) {
  if (request.list) return std::nullopt;
  if (!request.database) fail(Fault::kInput, "dbcmd needs -db");
  std::optional<Database> database(std::in_place, *request.database, request.molecule, tell);
  if (request.molecule && request.molecule != database->index().molecule)
    fail(Fault::kDatabase, "{} has the other -dbtype", database->names().front().string());
  return database;
}

/// Returns the identifiers that are not found.
std::vector<std::string> answer(Request& request, const Database& database, const Output& out) {
  if (request.style.outfmt.find("%S") != std::string::npos)
    request.style.names = TaxonNames(request.taxonomy, database, tell);
  if (request.info) {
    out.write(info_text(database));
  } else if (request.entry == "all") {
    write_all_entries(database, request.excerpt, request.style, out);
  } else {
    return write_entries(database, entries_of(request), request.style, out);
  }
  return {};
}

}  // namespace

void run_dbcmd(Arguments arguments) {
  Request request;
  const ParsedFlags flags = parse_flags("dbcmd -db NAME -info|-entry IDS|-entry_batch FILE [OPTIONS]",
                                        {database_flags(request), entry_flags(request)}, arguments);
  if (flags.answer) return print(*flags.answer);
  const std::array jobs{request.info, request.list.has_value(), request.entry.has_value(),
                        request.entry_batch.has_value()};
  if (std::ranges::count(jobs, true) != 1)
    fail(Fault::kInput, "dbcmd needs one of -info, -list, -entry and -entry_batch");
  const std::optional<Database> database = open_database(request);
  const std::vector<ListedDatabase> listed =
      request.list ? list_databases(*request.list, request.recursive) : std::vector<ListedDatabase>();
  std::vector<std::filesystem::path> inputs;
  if (database) inputs = files_with_taxonomy(request.taxonomy, *database);
  for (const ListedDatabase& each : listed) inputs.insert(inputs.end(), each.files.begin(), each.files.end());
  refuse_to_overwrite(flags, {"out"}, inputs);

  Output out(request.out);
  std::vector<std::string> missing;
  if (database) {
    missing = answer(request, *database, out);
  } else {
    out.write(list_text(listed, request.molecule, request.list_outfmt));
  }
  out.finish();  // as with blastdbcmd, the entries that exist are delivered
  for (const std::string& id : missing) tell("Entry not found: " + id);
  if (!missing.empty()) fail(Fault::kInput, "the database lacks {} of the entries", missing.size());
}

}  // namespace shardblast::cli
