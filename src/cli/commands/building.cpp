#include "cli/commands/building.hpp"

#include <fcntl.h>

#include <memory>

#include "database/search_path.hpp"
#include "support/choice.hpp"
#include "support/file.hpp"

namespace shardblast::cli {
namespace {

/// As in BLAST+, blanks outside double quotes separate names, unless the whole is the name of a file.
std::vector<std::filesystem::path> parse_inputs(const Value& value) {
  if (std::error_code error; std::filesystem::exists(value.text, error)) return {value.text};
  const auto names = split_names(value.text);
  if (names.empty()) value.reject("the names of files");
  return {names.begin(), names.end()};
}

}  // namespace

Take molecule_into(Molecule& target) {
  return [&target](const Value& value) {
    target = choose<Molecule>(value.flag, value.text,
                              {{"prot", Molecule::kProtein}, {"nucl", Molecule::kNucleotide}});
  };
}

Take molecule_into(std::optional<Molecule>& target) {
  return [&target](const Value& value) {
    target = choose<std::optional<Molecule>>(
        value.flag, value.text,
        {{"guess", std::nullopt}, {"prot", Molecule::kProtein}, {"nucl", Molecule::kNucleotide}});
  };
}

FlagGroup input_flags(InputRequest& request) {
  return {"Input",
          {{"in", "\"FILE...\"", "FASTA or FASTQ, plain or compressed; - is standard input",
            [&](const Value& value) { request.inputs = parse_inputs(value); }, "-"},
           {"dbtype", "prot|nucl", "the kind of sequences", molecule_into(request.molecule)},
           {"parse_seqids", "", "read each header's first word as an NCBI identifier",
            boolean_into(request.parse_seqids)},
           {"taxid", "ID", "the taxon of every sequence that -taxid_map lacks",
            number_into<TaxonId>(request.taxid, 0)},
           {"taxid_map", "FILE", "lines of an identifier and its taxon id", text_into(request.taxid_map)}}};
}

void name_after_input(const InputRequest& request, std::filesystem::path& database, std::string* title) {
  const bool has_one_file = request.inputs.size() == 1 && request.inputs.front() != "-";
  if (database.empty() && !has_one_file)
    fail(Fault::kInput, "a database needs -out unless it is made of just one file");
  if (database.empty()) database = request.inputs.front();
  if (title != nullptr && title->empty()) *title = has_one_file ? request.inputs.front() : database;
}

void make_folder_of(const std::filesystem::path& database) {
  std::error_code error;
  if (database.has_parent_path() && database.has_filename())
    create_directories(database.parent_path(), error);
  if (error) fail(Fault::kInput, "cannot create {}: {}", database.string(), error.message());
}

Notify open_log(const std::filesystem::path& path) {
  const auto log = std::make_shared<File>(
      path == "-" ? File::standard_output() : File(path, O_WRONLY | O_CREAT | O_TRUNC, Fault::kOutput));
  return [log](std::string_view line) { log->write(fmt::format("{}\n", line)); };
}

}  // namespace shardblast::cli
