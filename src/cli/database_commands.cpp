#include <tbb/global_control.h>

#include "cli/commands.hpp"
#include "database/database.hpp"
#include "database/verify.hpp"
#include "database/writer.hpp"
#include "support/choice.hpp"

namespace shardblast::cli {

namespace {

/// As in BLAST+, blanks separate names, unless the whole is the name of a file.
std::vector<std::filesystem::path> parse_inputs(const Value& value) {
  if (std::error_code error; std::filesystem::exists(value.text, error)) return {value.text};
  const auto names = split(value.text);
  if (names.empty()) value.reject("the names of files");
  return {names.begin(), names.end()};
}

/// For commands that take only -db. Null if -help or -version has been answered.
std::unique_ptr<Database> open_named(std::string_view command, Arguments arguments) {
  const ParsedFlags flags =
      parse_flags(fmt::format("{} -db NAME", command),
                  {{"Database", {{"db", "NAME", "as given to makedb -out", {}}}}}, arguments);
  if (flags.answer) {
    print(*flags.answer);
    return nullptr;
  }
  if (!flags.values.contains("db")) fail(Fault::kInput, "{} needs -db", command);
  return std::make_unique<Database>(flags.values.at("db"));
}

}  // namespace

void run_makedb(Arguments arguments) {
  BuildOptions options{.notify = tell};
  std::optional<tbb::global_control> threads;
  const ParsedFlags flags = parse_flags(
      "makedb -in FILE -dbtype prot|nucl -out NAME",
      {{"Database",
        {{"in", "\"FILE...\"", "FASTA or FASTQ, plain or gzipped; - is standard input",
          [&](const Value& value) { options.inputs = parse_inputs(value); }, "-"},
         {"dbtype", "prot|nucl", "the kind of sequences",
          [&](const Value& value) {
            options.molecule = choose<Molecule>(
                value.flag, value.text, {{"prot", Molecule::kProtein}, {"nucl", Molecule::kNucleotide}});
          }},
         {"out", "NAME", "the database's name, with which all its files start; by default that of -in",
          [&](const Value& value) { options.database = value.text; }},
         {"title", "TEXT", "its title; by default the name of -in",
          [&](const Value& value) { options.title = value.text; }},
         {"chunk_letters", "N",
          "letters in each chunk, the unit that ranks share out; by default chunks grow with the database",
          [&](const Value& value) {
            options.chunk_letters = value.number<std::uint64_t>(1, kLargestChunkLetters);
          }},
         {"append", "", "add the sequences to an existing database, without rewriting it",
          boolean_into(options.append)},
         {"host_memory", "SIZE", "such as 2G; by default what the job may use",
          [&](const Value& value) { options.host_memory = value.size(); }},
         {"num_threads", "N", "by default, the cores that this process may use",
          [&](const Value& value) {
            threads.emplace(tbb::global_control::max_allowed_parallelism, value.number(1, 4096));
          }}}}},
      arguments);
  if (flags.answer) return print(*flags.answer);
  if (!flags.values.contains("dbtype")) fail(Fault::kInput, "makedb needs -dbtype");
  const bool has_one_file = options.inputs.size() == 1 && options.inputs.front() != "-";
  if (options.database.empty() && !has_one_file)
    fail(Fault::kInput, "makedb needs -out unless it reads just one file");
  if (options.database.empty()) options.database = options.inputs.front();
  if (options.title.empty() && !options.append)
    options.title = has_one_file ? options.inputs.front() : options.database;

  const Index index = build_database(options);
  tell(fmt::format("made {}: {} sequences, {} letters, {} chunks", options.database.string(), index.records(),
                   index.letters(), index.chunks.size()));
}

void run_verify(Arguments arguments) {
  const auto database = open_named("verify", arguments);
  if (!database) return;
  verify(*database);
  print(fmt::format("ok: {} chunks in {} files match their checksums\n", database->index().chunks.size(),
                    database->files().size()));
}

void run_dbinfo(Arguments arguments) {
  const auto database = open_named("dbinfo", arguments);
  if (!database) return;
  const Index& index = database->index();
  std::string text = fmt::format(
      "title: {}\ndbtype: {}\nsequences: {}\nletters: {}\nlongest: {}\nchunks: {}\nchecksum: "
      "{:016x}\ncreated: {}\n"
      "format: {}\n",
      index.title, index.molecule == Molecule::kProtein ? "prot" : "nucl", index.records(), index.letters(),
      index.longest, index.chunks.size(), index.checksum(), index.created, kFormatVersion);
  for (const auto& path : database->files()) text += fmt::format("file: {}\n", path.string());
  print(text);
}

}  // namespace shardblast::cli
