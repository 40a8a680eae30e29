#include "serve/request.hpp"

#include <sys/stat.h>

#include <algorithm>

#include "cli/flags/profile_flags.hpp"
#include "database/search_path.hpp"
#include "sequence/word_lines.hpp"
#include "support/checksum.hpp"

namespace shardblast::serve {
namespace {

using cli::Flag;
using cli::FlagGroup;
using cli::SearchRequest;

constexpr std::string_view kUnserved = "subject subject_loc checkpoint report taxonomy";
/// The client sends their files' content.
constexpr std::string_view kInputs =
    "query in_msa in_pssm taxidlist negative_taxidlist seqidlist negative_seqidlist gilist negative_gilist";
constexpr std::string_view kProfileOutputs = "out_pssm out_ascii_pssm";
constexpr std::string_view kTaxonomyFiles =
    "nodes.dmp names.dmp merged.dmp taxonomy4blast.sqlite3 taxdb.bti taxdb.btd";
/// Stands for each output. Nothing can be made there.
constexpr const char* kNowhere = "/dev/null/output";

bool is_among(std::string_view names, std::string_view name) {
  return std::ranges::count(split(names), name) > 0;
}

bool is_in_group(const FlagGroup& group, std::string_view name) {
  return std::ranges::count(group.flags, name, &Flag::name) > 0;
}

/// How to run is the server's business, and where to write the client's.
bool stays_with_client(std::string_view name) {
  SearchRequest unused;
  return is_among("out hits config", name) ||
         (name != "query_part" && is_in_group(cli::run_flags(unused), name));
}

bool may_be_sent(const std::vector<FlagGroup>& groups, std::string_view name) {
  if (stays_with_client(name) || is_among(kUnserved, name)) return false;
  for (const FlagGroup& group : groups) {
    const auto flag = std::ranges::find(group.flags, name, &Flag::name);
    if (flag == group.flags.end()) continue;
    return !is_among("FILE DIR", flag->value_name) || is_among(kInputs, name) ||
           is_among(kProfileOutputs, name);
  }
  return false;
}

SearchRequest request_for(std::string_view command) {
  if (command == "psiblast") return cli::psiblast_request();
  if (command == "msa") return cli::msa_request();
  const auto* const program = std::ranges::find(kPrograms, command, &ProgramTraits::name);
  if (program == kPrograms.end()) fail(Fault::kInput, "{} is not a search command", shown(command));
  return {.options = {.program = program->program}};
}

std::string_view field_or_empty(const Fields& fields, const std::string& name) {
  const auto found = fields.find(name);
  return found == fields.end() ? std::string_view() : found->second;
}

/// Without the device, whose number differs between the hosts of a cluster.
std::string stamp_file(const std::filesystem::path& path) {
  struct stat status{};
  if (::stat(path.c_str(), &status) != 0) return "missing;";
  return fmt::format("{} {} {} {};", status.st_ino, status.st_size, status.st_mtim.tv_sec,
                     status.st_mtim.tv_nsec);
}

std::string digest(std::string_view text) {
  return fmt::format("{:016x}", checksum(std::as_bytes(std::span(text))));
}

}  // namespace

std::optional<std::string> find_unserved_flag(const cli::ParsedFlags& flags) {
  for (const auto& [name, value] : flags.given) {
    if (is_among(kUnserved, name)) return "-" + name;
  }
  return std::nullopt;
}

Fields write_request(const SearchRequest& request, const cli::ParsedFlags& flags) {
  Fields fields{{"command", std::string(cli::command_of(request))}};
  for (const auto& [name, value] : flags.given) {
    if (!stays_with_client(name)) fields["-" + name] = value;
  }
  if (const auto& filter = request.options.filter; filter && filter->list_text)
    fields["list"] = *filter->list_text;
  return fields;
}

SearchRequest read_request(const Fields& fields, const std::optional<std::filesystem::path>& taxonomy) {
  constexpr std::size_t kLongestFormat = 4096;  // each hit's text is held whole
  SearchRequest request = request_for(require_field(fields, "command"));
  const std::vector<FlagGroup> groups = cli::search_flags(request);
  std::map<std::string, std::string> values{{"out", kNowhere}};
  for (const auto& [name, content] : fields) {
    if (is_among("command stamp queries list", name)) continue;
    const std::string flag = name.substr(1);
    if (!name.starts_with('-') || !may_be_sent(groups, flag))
      fail(Fault::kInput, "a request cannot have {}", shown(name));
    values[flag] = is_among(kProfileOutputs, flag) ? kNowhere : content;
  }
  if (field_or_empty(fields, "-outfmt").size() > kLongestFormat)
    fail(Fault::kInput, "a request's -outfmt cannot be longer than {} bytes", kLongestFormat);
  cli::take_flags(groups, std::move(values));

  // With these two set, no path that was sent is ever opened.
  request.queries.text = field_or_empty(fields, "queries");
  request.options.filter = std::exchange(request.filter.records, std::nullopt);
  if (auto& filter = request.options.filter) {
    filter->list_text = field_or_empty(fields, "list");
    filter->taxonomy = taxonomy;
  }
  request.format.taxonomy = taxonomy;
  cli::settle_counts(request);
  static_cast<void>(resolve(request.options));
  return request;
}

std::string sharing_key(const Fields& fields, const SearchRequest& request) {
  if (const auto& profile = request.options.profile;
      profile && (profile->queries != QueryKind::kSequences || profile->out_pssm || profile->out_ascii_pssm))
    return "";
  SearchRequest unused;
  const FlagGroup of_format = cli::output_flags(unused);
  std::string key = fmt::format("{} {}\n", cli::command_of(request), request.options.max_target_seqs);
  for (const auto& [name, content] : fields) {
    const std::string_view flag = std::string_view(name).substr(1);
    if (name == "list") key += field(name, content);
    if (!name.starts_with('-') || is_among("query query_part db max_target_seqs", flag) ||
        is_in_group(of_format, flag))
      continue;
    const std::optional<double> number = to_number<double>(content);
    key += field(name, is_among(kInputs, flag) ? "" : number ? fmt::to_string(*number) : content);
  }
  return key;
}

std::string stamp_database(const FoundDatabases& found) {
  std::string text;
  for (const FoundVolume& volume : found.volumes) {
    if (found.volumes.size() > 1) text += volume.name.filename().string();  // these order the records
    // Our own index names its data files, and a rebuild gives them new names.
    const std::vector<std::filesystem::path> files = volume.stored
                                                         ? std::vector{index_path(*volume.stored)}
                                                         : blast::Name{volume.name, found.molecule}.files();
    for (const std::filesystem::path& file : files) text += stamp_file(file);
    for (const auto& aliases : volume.ways) {
      text += '\n';
      for (const auto& alias : aliases) {
        for (const std::filesystem::path& file : alias->files()) text += stamp_file(file);
      }
    }
  }
  return digest(text);
}

std::string stamp_inputs(const std::vector<std::filesystem::path>& files) {
  std::string text;
  for (const std::filesystem::path& file : files) {
    if (!is_among(kTaxonomyFiles, file.filename().string())) text += stamp_file(file);
  }
  return digest(text);
}

std::vector<std::filesystem::path> taxonomy_folders(const FoundDatabases& found) {
  std::vector<std::filesystem::path> folders;
  const auto add = [&](const std::filesystem::path& folder) {
    if (std::ranges::count(folders, folder) == 0) folders.push_back(folder);
  };
  std::multimap<std::string, std::filesystem::path> volumes;
  for (const FoundVolume& own : found.volumes) volumes.emplace(own.name.filename(), own.name.parent_path());
  for (const NameTree& given : found.names) add(given.name.parent_path());
  for (const auto& [name, folder] : volumes) add(folder);
  add({});
  std::ranges::for_each(blastdb_folders(), add);
  return folders;
}

std::string stamp_taxonomy(const std::vector<std::filesystem::path>& folders) {
  std::string text;
  for (const std::string_view name : split(kTaxonomyFiles)) {
    const auto folder = std::ranges::find_if(folders, [&](const std::filesystem::path& each) {
      std::error_code error;
      return exists(each / name, error);
    });
    if (folder != folders.end()) text += std::string(name) + stamp_file(*folder / name);
  }
  return text.empty() ? "" : digest(text);
}

std::string describe_masks(const cli::FilterRequest& filter) {
  if (filter.db_soft_mask && filter.db_hard_mask) return "both kinds of mask";
  if (filter.db_soft_mask) return "-db_soft_mask " + *filter.db_soft_mask;
  return filter.db_hard_mask ? "-db_hard_mask " + *filter.db_hard_mask : "no masks";
}

}  // namespace shardblast::serve
