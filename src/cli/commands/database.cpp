#include <fcntl.h>
#include <tbb/global_control.h>

#include <algorithm>
#include <iterator>

#include "cli/commands/commands.hpp"
#include "cli/overwrite_guard.hpp"
#include "database/blast/import.hpp"
#include "database/database.hpp"
#include "database/hdf5/format.hpp"
#include "database/hdf5/writer.hpp"
#include "database/names/taxon_map.hpp"
#include "database/search_path.hpp"
#include "support/choice.hpp"
#include "support/file.hpp"
#include "support/host_memory.hpp"

namespace shardblast::cli {

namespace {

/// As in BLAST+, blanks outside double quotes separate names, unless the whole is the name of a file.
std::vector<std::filesystem::path> parse_inputs(const Value& value) {
  if (std::error_code error; std::filesystem::exists(value.text, error)) return {value.text};
  const auto names = split_names(value.text);
  if (names.empty()) value.reject("the names of files");
  return {names.begin(), names.end()};
}

Take molecule_into(auto& target) {
  return [&target](const Value& value) {
    target = choose<Molecule>(value.flag, value.text,
                              {{"prot", Molecule::kProtein}, {"nucl", Molecule::kNucleotide}});
  };
}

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
  const FoundDatabases first = find_databases(names, wanted);
  if (wanted && first.molecule != wanted) fail(Fault::kDatabase, "{} has the other -dbtype", names);
  std::string text = text_of(first.molecule);
  if (!wanted) {
    const FoundDatabases second = find_databases(names, other_than(first.molecule));
    if (second.molecule != first.molecule && second.names == first.names)
      text += fmt::format("\n{}", text_of(second.molecule));
  }
  print(text);
}

/// What makedb and import are asked for.
struct BuildRequest {
  BuildOptions options{.notify = tell};
  std::optional<tbb::global_control> threads;
  TaxonId taxid = 0;
  std::optional<std::filesystem::path> taxid_map;
  std::optional<std::filesystem::path> logfile;
};

FlagGroup input_flags(BuildRequest& request) {
  BuildOptions& options = request.options;
  return {"Input",
          {{"in", "\"FILE...\"", "FASTA or FASTQ, plain or gzipped; - is standard input",
            [&](const Value& value) { options.inputs = parse_inputs(value); }, "-"},
           {"dbtype", "prot|nucl", "the kind of sequences", molecule_into(options.molecule)},
           {"parse_seqids", "", "read each header's first word as an NCBI identifier",
            boolean_into(options.parse_seqids)},
           {"taxid", "ID", "the taxon of every sequence that -taxid_map lacks",
            number_into<TaxonId>(request.taxid, 0)},
           {"taxid_map", "FILE", "lines of an identifier and its taxon id", text_into(request.taxid_map)},
           {"append", "", "add the sequences to an existing database, without rewriting it",
            boolean_into(options.append)}}};
}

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
    if (value.text != "fasta") value.reject("only fasta; 'shardblast import' converts a BLAST+ database");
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

void name_after_input(BuildOptions& options) {
  const bool has_one_file = options.inputs.size() == 1 && options.inputs.front() != "-";
  if (options.database.empty() && !has_one_file)
    fail(Fault::kInput, "makedb needs -out unless it reads just one file");
  if (options.database.empty()) options.database = options.inputs.front();
  if (options.title.empty() && !options.append)
    options.title = has_one_file ? options.inputs.front() : options.database;
}

void guard_inputs(const ParsedFlags& flags, const BuildOptions& options) {
  std::vector<std::filesystem::path> inputs = all_files_of(options.database);
  std::ranges::copy(options.inputs, std::back_inserter(inputs));
  refuse_to_overwrite(flags, {"logfile"}, inputs);
  // The database's own files are written too.
  refuse_to_overwrite(flags, {}, options.inputs,
                      {index_path(name_to_write(options.database, options.molecule))});
}

Notify open_log(const std::filesystem::path& path) {
  const auto log = std::make_shared<File>(
      path == "-" ? File::standard_output() : File(path, O_WRONLY | O_CREAT | O_TRUNC, Fault::kOutput));
  return [log](std::string_view line) { log->write(fmt::format("{}\n", line)); };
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
  const ParsedFlags flags =
      parse_flags("makedb -in FILE -dbtype prot|nucl -out NAME",
                  {input_flags(request), build_flags(request), makeblastdb_flags(request)}, arguments);
  if (flags.answer) return print(*flags.answer);
  if (!flags.values.contains("dbtype")) fail(Fault::kInput, "makedb needs -dbtype");
  name_after_input(options);
  guard_inputs(flags, options);
  if (request.logfile) options.notify = open_log(*request.logfile);
  const std::uint64_t memory = options.host_memory.value_or(host_memory_limit());
  TaxonMap taxa(request.taxid_map, request.taxid, memory);
  options.held_bytes = taxa.bytes();
  options.describe = [&](Description& description) { taxa.add_taxa(description); };

  const StoredIndex index = build_database(options);
  if (request.taxid_map && !taxa.has_matched())
    options.notify("warning: -taxid_map names none of the sequences");
  report_made(request, index);
}

void run_import(Arguments arguments) {
  BuildRequest request;
  std::string source;
  std::string dbtype;
  const ParsedFlags flags = parse_flags(
      "import -db BLAST_DATABASE [-out NAME]",
      {{"Input",
        {{"db", "NAME", "a BLAST+ database, which the installed blastdbcmd reads", text_into(source)},
         {"dbtype", "prot|nucl|guess", "its kind", text_into(dbtype), "guess"}}},
       build_flags(request)},
      arguments);
  if (flags.answer) return print(*flags.answer);
  if (source.empty()) fail(Fault::kInput, "import needs -db");
  if (request.options.database.empty()) {
    const std::vector<std::string> names = split_names(source);
    if (names.size() != 1) fail(Fault::kInput, "import needs -out unless it reads just one database");
    request.options.database = names.front();
  }
  report_made(request, import_database(source, dbtype, request.options));
}

void run_verify(Arguments arguments) {
  describe_named("verify", arguments, [](const Database& database) {
    database.verify();
    return fmt::format("ok: {} chunks in {} files match their checksums\n", database.index().chunks.size(),
                       database.files().size());
  });
}

void run_dbinfo(Arguments arguments) {
  describe_named("dbinfo", arguments, [](const Database& database) {
    const Index& index = database.index();
    std::string text = fmt::format(
        "title: {}\ndbtype: {}\nsequences: {}\nletters: {}\nlongest: {}\nchunks: {}\n"
        "checksum: {:016x}\ncreated: {}\nformat: {}\n",
        index.title, dbtype_of(index.molecule), index.records(), index.letters(), index.longest,
        index.chunks.size(), index.checksum(), index.created, index.format_version);
    for (const auto& path : database.files()) text += fmt::format("file: {}\n", path.string());
    return text;
  });
}

}  // namespace shardblast::cli
