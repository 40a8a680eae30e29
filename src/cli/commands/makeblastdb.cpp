// makeblastdb: a database in BLAST+'s format.
#include <fmt/chrono.h>

#include <algorithm>
#include <ctime>

#include "cli/commands/building.hpp"
#include "cli/commands/commands.hpp"
#include "cli/overwrite_guard.hpp"
#include "database/blast/mask_column.hpp"
#include "database/blast/new_files.hpp"
#include "database/blast/writer.hpp"
#include "database/database.hpp"
#include "database/names/taxon_map.hpp"
#include "kernels/common/stopwatch.hpp"
#include "support/choice.hpp"
#include "support/host_memory.hpp"

namespace shardblast::cli {
namespace {

namespace fs = std::filesystem;

struct MakeblastdbRequest {
  InputRequest input;
  blast::WriteOptions options{.notify = tell};
  bool reads_database = false;
  std::optional<fs::path> logfile;
  std::vector<std::string> mask_files;
  std::vector<std::string> mask_names;
  std::vector<std::string> mask_descriptions;
};

Take list_into(std::vector<std::string>& target) {
  return [&target](const Value& value) {
    for (const std::string_view item : split(value.text, ",")) target.emplace_back(item);
  };
}

/// As in BLAST+, KB, MB and GB are powers of 1,000.
std::uint64_t file_size_of(const Value& value) {
  const std::string text = upper_case(value.text);
  const std::size_t unit = text.ends_with('B') && text.size() > 2
                               ? std::string_view("KMG").find(text[text.size() - 2])
                               : std::string::npos;
  const auto count =
      unit == std::string::npos ? std::nullopt : to_number<double>(text.substr(0, text.size() - 2));
  const double bytes =
      count ? *count * std::pow(1000.0, static_cast<double>(unit + 1)) : static_cast<double>(value.size());
  if (bytes < 1) value.reject("a size such as 500MB");
  return static_cast<std::uint64_t>(std::min(bytes, static_cast<double>(blast::kLargestFile)));
}

FlagGroup database_flags(MakeblastdbRequest& request) {
  blast::WriteOptions& options = request.options;
  const auto take_type = [&](const Value& value) {
    request.reads_database = choose<bool>(value.flag, value.text, {{"fasta", false}, {"blastdb", true}});
  };
  return {"Database",
          {{"input_type", "fasta|blastdb", "with blastdb, -in names databases of either format", take_type,
            "fasta"},
           {"out", "NAME", "the database's name, with which all its files start; by default the input's",
            text_into(options.name.path)},
           {"title", "TEXT", "its title; by default the input's name", text_into(options.title)},
           {"blastdb_version", "4|5", "the format's version",
            number_into<std::uint32_t>(options.blastdb_version, 4, 5), "5"},
           {"hash_index", "", "add an index of the sequences' hashes", boolean_into(options.hash_index)},
           {"max_file_sz", "SIZE", "of a volume's files; at most 4GB",
            [&](const Value& value) { options.max_file_sz = file_size_of(value); }, "3GB"},
           {"mask_data", "FILE,...", "masks in the format maskinfo_asn1_bin or maskinfo_asn1_text",
            list_into(request.mask_files)},
           {"mask_id", "NAME,...", "a name for each of those", list_into(request.mask_names)},
           {"mask_desc", "TEXT,...", "a description of each", list_into(request.mask_descriptions)},
           {"logfile", "FILE", "takes the warnings and the summary", text_into(request.logfile)}}};
}

/// Each gets its program's usual id, or the next that is free.
std::vector<blast::MaskData> read_masks(const MakeblastdbRequest& request) {
  for (const auto* list : {&request.mask_names, &request.mask_descriptions}) {
    if (!list->empty() && list->size() != request.mask_files.size())
      fail(Fault::kInput, "-mask_id and -mask_desc need an entry for each file of -mask_data");
  }
  std::vector<blast::MaskData> all;
  for (std::size_t at = 0; at < request.mask_files.size(); ++at) {
    blast::MaskData data = blast::read_mask_data(request.mask_files[at]);
    MaskAlgorithm& algorithm = data.algorithm;
    if (!request.mask_names.empty()) {
      algorithm.name = request.mask_names[at];
      algorithm.id = blast::masker_number("other").value_or(0);
      if (!request.mask_descriptions.empty()) algorithm.description = request.mask_descriptions[at];
    } else if (!algorithm.options.empty() && algorithm.options != "default" && algorithm.name != "other") {
      ++algorithm.id;
    }
    while (std::ranges::any_of(
        all, [&](const blast::MaskData& other) { return other.algorithm.id == algorithm.id; }))
      ++algorithm.id;
    all.push_back(std::move(data));
  }
  return all;
}

void guard_inputs(const ParsedFlags& flags, const MakeblastdbRequest& request, const Database* source) {
  std::vector<fs::path> inputs = source != nullptr ? source->files() : request.input.inputs;
  inputs.insert(inputs.end(), request.mask_files.begin(), request.mask_files.end());
  const blast::Name& name = request.options.name;
  std::vector<fs::path> outputs = blast::replaced_files(name);
  for (const std::string_view kind : {"in", "hr", "sq"}) {
    if (!name.has(kind)) outputs.push_back(name.file(kind));
  }
  refuse_to_overwrite(flags, {"logfile"}, inputs, outputs);
}

std::tm local_time() {
  const std::time_t now = std::time(nullptr);
  std::tm local{};
  if (::localtime_r(&now, &local) == nullptr) fail(Fault::kEngine, "cannot tell the local time");
  return local;
}

/// In BLAST+'s words, which callers look for.
std::string summary_of(const MakeblastdbRequest& request, const blast::Written& written, double seconds) {
  const blast::WriteOptions& options = request.options;
  const std::string_view kind = options.name.molecule == Molecule::kProtein ? "Protein" : "Nucleotide";
  const std::string path = absolute(options.name.path).lexically_normal();
  std::string text = fmt::format(
      "\n\nBuilding a new DB, current time: {:%m/%d/%Y %T}\nNew DB name:   {}\nNew DB title:  {}\nSequence "
      "type: {}\n",
      local_time(), path, options.title, kind);
  if (written.replaced_one) text += fmt::format("Deleted existing {} BLAST database named {}\n", kind, path);
  text += fmt::format("Keep MBits: T\nMaximum file size: {}B\n", options.max_file_sz);
  for (const std::string& file : request.mask_files) text += fmt::format("Mask file: {}\n", file);
  return text + fmt::format("Adding sequences from FASTA; added {} sequences in {:g} seconds.\n\n",
                            written.records, seconds);
}

}  // namespace

void run_makeblastdb(Arguments arguments) {
  const Stopwatch watch;
  MakeblastdbRequest request;
  InputRequest& input = request.input;
  blast::WriteOptions& options = request.options;
  const ParsedFlags flags = parse_flags("makeblastdb -in FILE -dbtype prot|nucl -out NAME",
                                        {input_flags(input), database_flags(request)}, arguments);
  if (flags.answer) return print(*flags.answer);
  if (!flags.values.contains("dbtype")) fail(Fault::kInput, "makeblastdb needs -dbtype");
  options.name.molecule = input.molecule;
  std::optional<Database> source;
  if (request.reads_database) {
    if (input.taxid != 0 || input.taxid_map)
      fail(Fault::kInput, "-input_type blastdb keeps the taxa that it finds, and takes no others");
    source.emplace(flags.values.at("in"), input.molecule, tell);
    require_molecule(flags.values.at("in"), source->index().molecule, input.molecule);
    if (source->count_members().records == 0)
      fail(Fault::kDatabase, "{} leaves no sequences", flags.values.at("in"));
  }
  options.parse_seqids = input.parse_seqids || (source && source->index().has(kParsedSeqIds));
  name_after_input(input, options.name.path, &options.title);
  guard_inputs(flags, request, source ? &*source : nullptr);
  make_folder_of(options.name.path);
  const Notify log = open_log(request.logfile.value_or("-"));
  if (request.logfile) options.notify = log;
  options.mask_data = read_masks(request);

  TaxonMap taxa(input.taxid_map, input.taxid, host_memory_limit());
  const auto describe = [&](Description& description) { taxa.add_taxa(description); };
  const auto records =
      source ? records_of(*source)
             : records_of({input.inputs, input.molecule, LetterCase::kDrop, options.notify, describe});
  const blast::Written written = blast::write_database(*records, options);
  if (input.taxid_map && !taxa.has_matched())
    options.notify("warning: -taxid_map names none of the sequences");
  log(summary_of(request, written, watch.seconds()));
}

}  // namespace shardblast::cli
