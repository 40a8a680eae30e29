#include <tbb/global_control.h>

#include <algorithm>
#include <iterator>

#include "cli/commands/building.hpp"
#include "cli/commands/commands.hpp"
#include "cli/overwrite_guard.hpp"
#include "database/database.hpp"
#include "database/hdf5/format.hpp"
#include "database/hdf5/writer.hpp"
#include "database/import.hpp"
#include "database/names/taxon_map.hpp"
#include "database/search_path.hpp"
#include "support/host_memory.hpp"

namespace shardblast::cli {

namespace {

/// Prints what `describe` says of the database that -db names, or of both if the name has both molecules.
void describe_named(std::string_view command, Arguments arguments,
                    const std::function<std::string(const Database&)>& describe) {
  std::optional<Molecule> wanted;
  const ParsedFlags flags = parse_flags(
      fmt::format("{} -db NAME", command),
      {{"Database",
        {{"db", "NAME", "as given to makedb -out", {}},
         {"dbtype", "prot|nucl", "only this kind, where the name has both", molecule_into(wanted)}}}},
      arguments);
  if (flags.answer) return print(*flags.answer);
  if (!flags.values.contains("db")) fail(Fault::kInput, "{} needs -db", command);
  const std::string& names = flags.values.at("db");
  const auto text_of = [&](Molecule molecule) {
    const Database database(names, molecule, tell);
    refuse_to_overwrite(flags, {}, database.files(), {"-"});
    return describe(database);
  };
  const FoundDatabases first = Finder().find(names, wanted);
  require_molecule(names, first.molecule, wanted);
  std::string text = text_of(first.molecule);
  if (!wanted) {
    const FoundDatabases second = Finder().find(names, other_than(first.molecule));
    if (second.molecule != first.molecule &&
        std::ranges::equal(second.names, first.names, {}, &NameTree::name, &NameTree::name))
      text += fmt::format("\n{}", text_of(second.molecule));
  }
  print(text);
}

/// What makedb and import are asked for.
struct BuildRequest {
  BuildOptions options{.notify = tell};
  std::optional<tbb::global_control> threads;
  std::optional<std::filesystem::path> logfile;
};

FlagGroup build_flags(BuildRequest& request) {
  BuildOptions& options = request.options;
  return {"Database",
          {{"out", "NAME", "the database's name, with which all its files start; by default the input's",
            text_into(options.database)},
           {"title", "TEXT", "its title; by default the input's name or title", text_into(options.title)},
           {"chunk_letters", "N",
            "letters in each chunk, the unit that ranks share out; by default chunks grow with the database",
            number_into<std::uint64_t>(options.chunk_letters, 1, kLargestChunkLetters)},
           {"host_memory", "SIZE", "such as 2G; by default what the job may use",
            [&](const Value& value) { options.host_memory = value.size(); }},
           {"num_threads", "N", "by default, the cores that this process may use", [&](const Value& value) {
              request.threads.emplace(tbb::global_control::max_allowed_parallelism, value.number(1, 4096));
            }}}};
}

FlagGroup makeblastdb_flags(BuildRequest& request) {
  const auto take_type = [](const Value& value) {
    if (value.text != "fasta") value.reject("only fasta; 'shardblast import' copies a BLAST+ database");
  };
  return {"Other flags of makeblastdb",
          {{"logfile", "FILE", "takes warnings and the summary in place of standard error",
            text_into(request.logfile)},
           {"input_type", "fasta", "the only kind", take_type},
           {"hash_index", "", "has no effect", {}},
           {"blastdb_version", "4|5", "has no effect",
            [](const Value& value) { static_cast<void>(value.number(4, 5)); }},
           {"max_file_sz", "SIZE", "has no effect",
            [](const Value& value) { static_cast<void>(value.size()); }}}};
}

void guard_inputs(const ParsedFlags& flags, const BuildOptions& options) {
  std::vector<std::filesystem::path> inputs = all_files_of(options.database);
  std::ranges::copy(options.inputs, std::back_inserter(inputs));
  refuse_to_overwrite(flags, {"logfile"}, inputs);
  // The database's own files are written too.
  refuse_to_overwrite(flags, {}, options.inputs,
                      {index_path(name_to_write(options.database, options.molecule))});
}

void report_made(const BuildRequest& request, const Index& index) {
  const BuildOptions& options = request.options;
  const Notify take = request.logfile ? options.notify : Notify(remark);
  take(fmt::format("made {}: {} sequences, {} letters, {} chunks", options.database.string(), index.records(),
                   index.letters(), index.chunks.size()));
}

}  // namespace

void run_makedb(Arguments arguments) {
  BuildRequest request;
  BuildOptions& options = request.options;
  InputRequest input;
  FlagGroup inputs = input_flags(input);
  inputs.flags.push_back({"append", "", "add the sequences to an existing database, without rewriting it",
                          boolean_into(options.append)});
  const ParsedFlags flags =
      parse_flags("makedb -in FILE -dbtype prot|nucl -out NAME",
                  {inputs, build_flags(request), makeblastdb_flags(request)}, arguments);
  if (flags.answer) return print(*flags.answer);
  if (!flags.values.contains("dbtype")) fail(Fault::kInput, "makedb needs -dbtype");
  options.inputs = input.inputs;
  options.molecule = input.molecule;
  options.parse_seqids = input.parse_seqids;
  name_after_input(input, options.database, options.append ? nullptr : &options.title);
  guard_inputs(flags, options);
  make_folder_of(options.database);
  if (request.logfile) options.notify = open_log(*request.logfile);
  const std::uint64_t memory = options.host_memory.value_or(host_memory_limit());
  TaxonMap taxa(input.taxid_map, input.taxid, memory);
  options.held_bytes = taxa.bytes();
  options.describe = [&](Description& description) { taxa.add_taxa(description); };

  const StoredIndex index = build_database(options);
  if (input.taxid_map && !taxa.has_matched())
    options.notify("warning: -taxid_map names none of the sequences");
  report_made(request, index);
}

void run_import(Arguments arguments) {
  BuildRequest request;
  std::string source;
  std::optional<Molecule> dbtype;
  const ParsedFlags flags =
      parse_flags("import -db BLAST_DATABASE [-out NAME]",
                  {{"Input",
                    {{"db", "NAME", "a BLAST+ database", text_into(source)},
                     {"dbtype", "prot|nucl|guess", "its kind", molecule_into(dbtype), "guess"}}},
                   build_flags(request)},
                  arguments);
  if (flags.answer) return print(*flags.answer);
  if (source.empty()) fail(Fault::kInput, "import needs -db");
  if (request.options.database.empty()) {
    const std::vector<std::string> names = split_names(source);
    if (names.size() != 1) fail(Fault::kInput, "import needs -out unless it reads just one database");
    request.options.database = names.front();
  }
  make_folder_of(request.options.database);
  report_made(request, import_database(source, dbtype, request.options));
}

void run_verify(Arguments arguments) {
  describe_named("verify", arguments, [](const Database& database) {
    database.verify();
    return fmt::format("ok: {} chunks in {} files {}\n", database.index().chunks.size(),
                       database.files().size(),
                       database.index().blast_version == 0 ? "match their checksums"
                                                           : "can be read; BLAST+'s format has no checksums");
  });
}

void run_dbinfo(Arguments arguments) {
  describe_named("dbinfo", arguments, [](const Database& database) {
    const Index& index = database.index();
    const Totals totals = database.totals();
    const std::string format = index.blast_version == 0 ? std::to_string(index.format_version)
                                                        : fmt::format("BLAST+ {}", index.blast_version);
    std::string text = fmt::format(
        "title: {}\ndbtype: {}\nsequences: {}\nletters: {}\nlongest: {}\nchunks: {}\n"
        "checksum: {:016x}\ncreated: {}\nformat: {}\n",
        index.title, dbtype_of(index.molecule), totals.records, totals.letters, index.longest,
        index.chunks.size(), index.checksum(), index.created, format);
    for (const auto& path : database.files()) text += fmt::format("file: {}\n", path.string());
    return text;
  });
}

}  // namespace shardblast::cli
