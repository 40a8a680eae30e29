#include <tbb/global_control.h>

#include "cli/commands.hpp"
#include "database/database.hpp"
#include "database/writer.hpp"
#include "support/choice.hpp"

namespace shardblast::cli {

void run_makedb(Arguments arguments) {
  BuildOptions options{.notify = tell};
  std::optional<tbb::global_control> threads;
  const ParsedFlags flags = parse_flags(
      "makedb -in FILE -dbtype prot|nucl -out NAME",
      {{"Database",
        {{"in", "FILE", "FASTA or FASTQ, plain or gzipped; - is standard input",
          [&](const Value& value) { options.input = value.text; }, "-"},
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
         {"num_threads", "N", "by default, the cores that this process may use",
          [&](const Value& value) {
            threads.emplace(tbb::global_control::max_allowed_parallelism, value.number(1, 4096));
          }}}}},
      arguments);
  if (flags.answer) return print(*flags.answer);
  if (!flags.values.contains("dbtype")) fail(Fault::kInput, "makedb needs -dbtype");
  if (options.database.empty() && options.input == "-")
    fail(Fault::kInput, "makedb needs -out when it reads standard input");
  if (options.database.empty()) options.database = options.input;
  if (options.title.empty()) options.title = options.input == "-" ? options.database : options.input;

  const Index index = build_database(options);
  tell(fmt::format("made {}: {} sequences, {} letters, {} chunks", options.database.string(), index.records(),
                   index.letters(), index.chunks.size()));
}

void run_dbinfo(Arguments arguments) {
  const ParsedFlags flags = parse_flags(
      "dbinfo -db NAME", {{"Database", {{"db", "NAME", "as given to makedb -out", {}}}}}, arguments);
  if (flags.answer) return print(*flags.answer);
  if (!flags.values.contains("db")) fail(Fault::kInput, "dbinfo needs -db");
  const Database database(flags.values.at("db"));
  const Index& index = database.index();
  std::string text = fmt::format(
      "title: {}\ndbtype: {}\nsequences: {}\nletters: {}\nlongest: {}\nchunks: {}\nchecksum: "
      "{:016x}\ncreated: {}\n"
      "format: {}\n",
      index.title, index.molecule == Molecule::kProtein ? "prot" : "nucl", index.records(), index.letters(),
      index.longest, index.chunks.size(), index.checksum(), index.created, kFormatVersion);
  for (const auto& path : database.files()) text += fmt::format("file: {}\n", path.string());
  print(text);
}

}  // namespace shardblast::cli
