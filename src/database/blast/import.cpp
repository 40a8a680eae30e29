#include "database/blast/import.hpp"

#include <unistd.h>

#include <algorithm>

#include "database/blast/staleness.hpp"
#include "database/search_path.hpp"
#include "sequence/sequence_reader.hpp"
#include "support/child_process.hpp"
#include "support/fail.hpp"
#include "support/text.hpp"

namespace shardblast {
namespace {

namespace fs = std::filesystem;

/// Passes over links that stand in for BLAST+'s programs.
fs::path find_blastdbcmd() {
  for (const fs::path& folder : folders_in("PATH")) {
    fs::path path = folder / "blastdbcmd";
    std::error_code error;
    if (!fs::is_regular_file(path, error) || ::access(path.c_str(), X_OK) != 0) continue;
    if (!fs::equivalent(path, "/proc/self/exe", error) &&
        fs::canonical(path, error).filename() != "shardblast")
      return path;
  }
  fail(Fault::kInput, "import needs BLAST+'s blastdbcmd on PATH; install ncbi-blast+");
}

struct Source {
  fs::path program;
  std::string name;
  std::string dbtype;

  [[nodiscard]] ChildProcess start(std::vector<std::string> arguments) const {
    arguments.insert(arguments.end(), {"-db", name, "-dbtype", dbtype});
    return {program, std::move(arguments)};
  }
  void require(bool holds) const {
    if (!holds)
      fail(Fault::kDatabase, "{} could not read all of {}; nothing was imported", program.string(), name);
  }
};

/// Where BLAST+ finds the names, which may be those of alias files, and then the volumes that -info lists.
std::vector<fs::path> places_of(const Source& source, Molecule molecule, std::string_view summary) {
  constexpr std::string_view kVolumes = "\nVolumes:\n";
  std::vector<fs::path> folders = blastdb_folders();
  folders.emplace(folders.begin());
  std::vector<fs::path> places;
  for (const std::string& name : split_names(source.name)) {
    const auto folder = std::ranges::find_if(
        folders, [&](const fs::path& each) { return has_blast_files(each / name, molecule); });
    if (folder != folders.end()) places.push_back(*folder / name);
  }
  if (const std::size_t start = summary.rfind(kVolumes); start != std::string_view::npos) {
    for (const std::string_view volume : split(summary.substr(start + kVolumes.size()), "\n\t"))
      places.emplace_back(volume);
  }
  return places;
}

/// Takes the title, the molecule and the stamps from blastdbcmd -info.
void read_summary(const Source& source, BuildOptions& options) {
  constexpr std::string_view kTitle = "Database: ";
  ChildProcess child = source.start({"-info"});
  std::string text;
  for (TextInput input(child.output()); !input.ahead().empty(); text += '\n')
    input.take_line(&text, kLongestHeader);
  const std::size_t counts = text.find("\n\t");
  source.require(child.wait() && text.starts_with(kTitle) && counts != std::string::npos);
  const bool has_bases = text.find(" total bases\n", counts) != std::string::npos;
  options.molecule = has_bases ? Molecule::kNucleotide : Molecule::kProtein;
  options.source_stamps =
      stamp_source(places_of(source, options.molecule, text), options.molecule, options.database);
  if (!options.title.empty()) return;
  options.title = text.substr(kTitle.size(), counts - kTitle.size());
  std::ranges::replace(options.title, '\n', ' ');
}

/// blastdbcmd's FASTA loses the taxa, and where one header ends and the next starts. A table with sequences
/// would repeat them for each of nr's many headers. So this table is read beside the FASTA.
class HeaderTable {
 public:
  explicit HeaderTable(const Source& source)
      : source_(source),
        child_(source.start({"-entry", "all", "-outfmt", "%o %g %T %X %i %t"})),
        input_(child_.output()) {
    advance();
    source.require(!ordinal_.empty());
  }

  /// Whether the next header has an identifier of its own.
  [[nodiscard]] bool has_seq_id() const { return has_seq_id_; }

  void read_record(Description& description) {
    source_.require(!ordinal_.empty());
    auto& [title, taxa, leaves] = description;
    title.clear();
    for (const std::string record = ordinal_; ordinal_ == record; advance()) {
      title.append(taxa.empty() ? "" : "\1").append(header_);
      for (const TaxonId leaf : leaves_) leaves.push_back({static_cast<std::uint32_t>(taxa.size()), leaf});
      taxa.push_back(taxon_);
    }
  }

  void finish() { source_.require(ordinal_.empty() && child_.wait()); }

 private:
  void advance() {
    ordinal_.clear();
    if (input_.ahead().empty()) return;
    std::string line;
    input_.take_line(&line, kLongestHeader);
    std::string_view rest = line;
    const auto field = [&] {
      std::string text(rest.substr(0, rest.find(' ')));
      rest.remove_prefix(std::min(rest.size(), text.size() + 1));
      return text;
    };
    ordinal_ = field();
    const std::string gi = field();
    const auto taxon = to_number<TaxonId>(field());
    const std::string leaves = field();
    const std::string id = field();
    source_.require(taxon && !id.empty());
    taxon_ = taxon.value_or(0);
    leaves_.clear();
    for (const std::string_view word : split(leaves, ";")) {
      const TaxonId leaf = to_number<TaxonId>(word).value_or(0);  // or N/A
      if (leaf != 0 && leaf != taxon_) leaves_.push_back(leaf);
    }
    has_seq_id_ = !id.starts_with("gnl|BL_ORD_ID|");
    header_ = gi == "N/A" || id.starts_with("gi|") ? id : fmt::format("gi|{}|{}", gi, id);
    if (!has_seq_id_) header_.clear();
    header_.append(header_.empty() || rest.empty() ? "" : " ").append(rest);
  }

  const Source& source_;
  ChildProcess child_;
  TextInput input_;
  std::string ordinal_;  ///< of the next header; empty at the end
  std::string header_;
  TaxonId taxon_ = 0;
  std::vector<TaxonId> leaves_;
  bool has_seq_id_ = false;
};

}  // namespace

StoredIndex import_database(const std::string& source, const std::string& dbtype, BuildOptions options) {
  const Source blast{find_blastdbcmd(), source, dbtype};
  read_summary(blast, options);
  HeaderTable headers(blast);
  ChildProcess sequences = blast.start({"-entry", "all"});
  options.inputs = {sequences.output()};
  options.parse_seqids = headers.has_seq_id();
  options.describe = [&](Description& description) { headers.read_record(description); };
  options.check_input = [&] {
    blast.require(sequences.wait());
    headers.finish();
  };
  try {
    return build_database(options);
  } catch (const Error& error) {
    if (error.fault() != Fault::kInput) throw;
    fail(Fault::kInput, "cannot import {}: {}", source, error.what());  // the cause names only a pipe
  }
}

}  // namespace shardblast
