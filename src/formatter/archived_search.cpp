#include "formatter/archived_search.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "output/asn1_ids.hpp"
#include "sequence/alphabet.hpp"
#include "settings/program.hpp"

namespace shardblast {
namespace {

using asn::Mismatch;
using asn::Value;

class Parameters {
 public:
  explicit Parameters(const Value& request) : request_(request) {}

  [[nodiscard]] const Value* find(std::string_view name) const {
    for (const char* group : {"algorithm-options", "program-options"}) {
      for (const Value& option : request_.list(group)) {
        if (option.at("name").text == name) return &option.at("value").item(0);
      }
    }
    return nullptr;
  }

  template <class T = int>
  [[nodiscard]] std::optional<T> number(std::string_view name) const {
    const Value* value = find(name);
    if (value == nullptr) return std::nullopt;
    if (!std::in_range<T>(value->integer())) throw Mismatch(fmt::format("{} is out of range", name));
    return static_cast<T>(value->integer());
  }

  [[nodiscard]] std::optional<bool> is_on(std::string_view name) const {
    const Value* value = find(name);
    return value != nullptr ? std::optional(value->text == "TRUE") : std::nullopt;
  }

 private:
  const Value& request_;
};

void read_protein_options(const Parameters& given, SearchOptions& options) {
  if (const Value* matrix = given.find("MatrixName")) options.matrix = matrix->text;
  if (const auto mode = given.number("CompositionBasedStats"))
    options.comp_based_stats = static_cast<CompositionMode>(std::clamp(*mode, 0, 3));
  if (const Value* threshold = given.find("WordThreshold")) options.threshold = threshold->real();
  options.seg_by_default = false;
  if (given.is_on("SegFiltering").value_or(given.find("SegFilteringWindow") != nullptr))
    options.seg = SegOptions{};
  options.query_gencode = given.number("QueryGeneticCode").value_or(1);
  options.db_gencode = given.number("DbGeneticCode").value_or(1);
  options.sum_stats = given.is_on("SumStatistics").value_or(true);
}

/// NCBI's forms of letters, as text. Those in hexadecimal may end with padding.
std::string letters_of(const Value& data) {
  const std::string& text = data.item(0).text;
  if (data.text == "iupacna" || data.text == "iupacaa" || data.text == "ncbieaa") return text;
  if (data.text != "ncbi2na" && data.text != "ncbi4na")
    throw Mismatch(fmt::format("letters in the form '{:.40}' cannot be read", data.text));
  std::string letters;
  for (const char digit : text) {
    const std::size_t value = std::string_view("0123456789ABCDEF").find(digit);
    if (value == std::string_view::npos) throw Mismatch("letters are not in hexadecimal");
    if (data.text == "ncbi2na") letters += {kBaseSymbols[value / 4], kBaseSymbols[value % 4]};
    if (data.text == "ncbi4na") letters += std::string_view("NACMGRSVTWYHKDBN")[value];
  }
  return letters;
}

ArchivedSequence read_bioseq(const Value& bioseq, Molecule molecule) {
  ArchivedSequence sequence;
  for (const Value& id : bioseq.at("id").items) sequence.ids.push_back(asn::id_text(id));
  if (sequence.ids.empty()) throw Mismatch("a sequence has no identifier");
  if (const Value* title = bioseq.find("descr title")) sequence.title = title->text;
  if (sequence.is_parsed()) sequence.title = fmt::format("{} {}", sequence.ids.back(), sequence.title);
  for (const Value& field : bioseq.list("descr user data")) {
    const Value* line = field.find("data str");
    if (line != nullptr && line->text.starts_with('>')) sequence.title = line->text.substr(1);
  }
  const auto length = static_cast<std::uint64_t>(bioseq.at("inst length").integer());
  if (length == 0) return sequence;
  if (bioseq.find("inst ext") != nullptr)
    throw Mismatch("the subjects are in the archive of the first query, which is missing");
  std::string letters = letters_of(bioseq.at("inst seq-data"));
  const std::string_view symbols = symbols_of(molecule);
  if (letters.size() < length || letters.find_first_not_of(symbols) != std::string::npos)
    throw Mismatch(fmt::format("the letters of {} are not valid", sequence.ids.front()));
  letters.resize(length);
  sequence.letters = encode(letters, symbols);
  return sequence;
}

}  // namespace

SearchOptions archived_options(const Value& archive) {
  const Value& request = request_of(archive);
  std::string_view name = request.at("program").text;
  if (name == "psitblastn") name = "tblastn";
  const auto* program = std::ranges::find(kPrograms, name, &ProgramTraits::name);
  if (program == kPrograms.end())
    throw Mismatch(fmt::format("there is no program '{:.40}'", request.at("program").text));
  const Parameters given(request);
  SearchOptions options{.program = program->program};
  if (const Value* evalue = given.find("EvalueThreshold")) options.evalue = evalue->at("e-value").real();
  options.dbsize = given.number<std::uint64_t>("DbLength");
  if (const auto last = given.number<std::uint64_t>("RequiredEnd"))
    options.query_loc = {given.number<std::uint64_t>("RequiredStart").value_or(0) + 1, *last + 1};
  options.gapopen = given.number("GapOpeningCost");
  options.gapextend = given.number("GapExtensionCost");
  options.window_size = given.number<std::uint32_t>("WindowSize");
  options.soft_masking = given.is_on("MaskAtHash");
  options.ungapped = given.is_on("UngappedMode").value_or(false);
  if (options.program != Program::kBlastn) {
    read_protein_options(given, options);
    return options;
  }
  const bool is_megablast = request.at("service").text == "megablast";
  options.task =
      !is_megablast ? "blastn" : (given.number("MBTemplateLength") > 0 ? "dc-megablast" : "megablast");
  options.reward = given.number("MatchReward");
  options.penalty = given.number("MismatchPenalty");
  if (!given.is_on("DustFiltering").value_or(true)) options.dust.reset();
  return options;
}

std::optional<std::string> archived_stat(const Value& archive, std::string_view start) {
  for (const Value& line : archive.list("results search-stats")) {
    if (line.text.starts_with(start)) return line.text.substr(start.size());
  }
  return std::nullopt;
}

bool ArchivedSequence::is_parsed() const {
  return !ids.front().starts_with("lcl|Query_") && !ids.front().starts_with("lcl|Subject_");
}

std::vector<ArchivedSequence> archived_queries(const Value& archive, Molecule molecule) {
  std::vector<ArchivedSequence> queries;
  for (const Value& entry : request_of(archive).at("queries bioseq-set seq-set").items)
    queries.push_back(read_bioseq(entry.at("seq"), molecule));
  return queries;
}

std::vector<ArchivedSequence> archived_subjects(const Value& archive, Molecule molecule) {
  std::vector<ArchivedSequence> subjects;
  for (const Value& bioseq : request_of(archive).list("subject sequences"))
    subjects.push_back(read_bioseq(bioseq, molecule));
  return subjects;
}

}  // namespace shardblast
