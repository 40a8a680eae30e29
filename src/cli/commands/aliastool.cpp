// blastdb_aliastool: alias files, and binary lists of identifiers.
#include <unistd.h>

#include <algorithm>

#include "cli/commands/building.hpp"
#include "cli/commands/commands.hpp"
#include "cli/overwrite_guard.hpp"
#include "database/blast/list_files.hpp"
#include "database/database.hpp"
#include "database/names/lists.hpp"
#include "database/names/seq_id.hpp"
#include "database/search_path.hpp"
#include "sequence/word_lines.hpp"
#include "support/leftovers.hpp"
#include "support/output.hpp"
#include "support/sort_unique.hpp"

namespace shardblast::cli {
namespace {

namespace fs = std::filesystem;

struct AliastoolRequest {
  blast::Alias alias;
  Molecule molecule = Molecule::kProtein;
  std::optional<std::string> db;
  std::optional<fs::path> dblist_file;
  std::uint32_t num_volumes = 0;
  fs::path out;
  std::optional<fs::path> gi_file_in;
  std::optional<fs::path> seqid_file_in;
  std::optional<fs::path> list_out;
  std::optional<std::string> seqid_title;
  std::optional<fs::path> logfile;
};

std::vector<FlagGroup> flags_of(AliastoolRequest& request) {
  blast::Alias& alias = request.alias;
  return {
      {"An alias file",
       {{"out", "NAME", "its name, without .pal or .nal", text_into(request.out)},
        {"dbtype", "prot|nucl", "the kind of sequences", molecule_into(request.molecule), "prot"},
        {"title", "TEXT", "its title", text_into(alias.title)},
        {"dblist", "\"NAME...\"", "the databases that it joins",
         [&](const Value& value) { alias.dblist = split_names(value.text); }},
        {"dblist_file", "FILE", "the same, a line for each", text_into(request.dblist_file)},
        {"num_volumes", "N", "the same for NAME.00, NAME.01 and so on",
         number_into<std::uint32_t>(request.num_volumes, 1, 100'000)},
        {"db", "NAME", "the database that it restricts", text_into(request.db)},
        {"gilist", "FILE", "to these gi numbers", text_into(alias.gilist)},
        {"seqidlist", "FILE", "to these identifiers", text_into(alias.seqidlist)},
        {"taxidlist", "FILE", "to these taxa, without their descendants", text_into(alias.taxidlist)},
        {"logfile", "FILE", "takes the summary", text_into(request.logfile)}}},
      {"A binary list",
       {{"gi_file_in", "FILE", "of these gi numbers", text_into(request.gi_file_in)},
        {"gi_file_out", "FILE", "its name; by default the input's, with .bgl", text_into(request.list_out)},
        {"seqid_file_in", "FILE", "of these identifiers", text_into(request.seqid_file_in)},
        {"seqid_file_out", "FILE", "its name; by default the input's, with .bsl",
         text_into(request.list_out)},
        {"seqid_title", "TEXT", "its title", text_into(request.seqid_title)}}}};
}

std::vector<std::uint64_t> read_gis(const fs::path& path) {
  std::vector<std::uint64_t> gis;
  read_seq_id_list(path, [&](std::string_view word) {
    const auto gi = to_number<std::uint64_t>(word.starts_with("gi|") ? parse_seq_id(word).gi : word);
    if (!gi) fail(Fault::kInput, "{}: {} is not a gi number", path.string(), shown(word));
    gis.push_back(gi.value_or(0));
  });
  sort_unique(gis);
  return gis;
}

void write_file(const fs::path& path, std::string_view bytes) {
  Output out(path);
  out.write(bytes);
  out.finish();
}

/// Returns its summary.
std::string write_list(const AliastoolRequest& request, const ParsedFlags& flags) {
  const fs::path input = request.gi_file_in.value_or(request.seqid_file_in.value_or(""));
  const fs::path output =
      request.list_out.value_or(fmt::format("{}.{}", input.string(), request.gi_file_in ? "bgl" : "bsl"));
  refuse_to_overwrite(flags, {"gi_file_out", "seqid_file_out", "logfile"}, {},
                      request.list_out ? std::vector<fs::path>() : std::vector{output});
  if (request.gi_file_in) {
    const std::vector<std::uint64_t> gis = read_gis(input);
    write_file(output, blast::gi_list_bytes(gis));
    return fmt::format("Converted {} GIs into binary GI file", gis.size());
  }
  std::vector<std::string> ids;
  read_seq_id_list(input, [&](std::string_view word) { ids.push_back(seq_id_key(word)); });
  if (ids.empty()) fail(Fault::kInput, "{} is empty: it holds no identifiers", input.string());
  sort_unique(ids);
  write_file(output, blast::seq_id_list_bytes(ids, request.seqid_title.value_or(input.filename())));
  return "";
}

std::vector<std::string> listed_names(const AliastoolRequest& request) {
  std::vector<std::string> names = request.db ? split_names(*request.db) : request.alias.dblist;
  if (request.dblist_file) {
    for_each_line(*request.dblist_file, "a database's name", [&](std::string_view line) {
      std::ranges::copy(split_names(line), std::back_inserter(names));
      return true;
    });
  }
  for (std::uint32_t volume = 0; volume < request.num_volumes; ++volume)
    names.push_back(blast::volume_path(request.out, volume, request.num_volumes));
  if (names.empty())
    fail(Fault::kInput,
         "blastdb_aliastool needs -db, -dblist, -dblist_file, -num_volumes, -gi_file_in or -seqid_file_in");
  return names;
}

/// An alias file's names count from its own folder.
fs::path seen_from(const fs::path& folder, const fs::path& path) {
  return path.is_absolute() ? path
                            : (weakly_canonical(absolute(path).parent_path()) / path.filename())
                                  .lexically_proximate(weakly_canonical(absolute(folder / ".")));
}

/// The counts come from a draft beside it, which is opened like any database.
std::string write_alias(AliastoolRequest& request, const ParsedFlags& flags) {
  if (request.out.empty()) fail(Fault::kInput, "an alias file needs -out");
  blast::Alias& alias = request.alias;
  const blast::Name name{request.out, request.molecule};
  const fs::path folder = request.out.parent_path();
  make_folder_of(request.out);
  const std::vector<std::string> names = listed_names(request);
  alias.dblist.clear();
  for (const std::string& listed : names) {
    const bool is_beside = !folder.empty() && blast::Name{folder / listed, request.molecule}.has("in");
    const FoundDatabases found = Finder().find(
        fmt::format("\"{}\"", is_beside ? (folder / listed).string() : listed), request.molecule);
    require_molecule(listed, found.molecule, request.molecule);
    const fs::path& place = found.names.front().name;
    alias.dblist.push_back(place == listed || is_beside ? seen_from(folder, place).string() : listed);
  }
  const fs::path gi_list =
      fmt::format("{}.{}.gil", request.out.string(), request.molecule == Molecule::kProtein ? 'p' : 'n');
  refuse_to_overwrite(flags, {"logfile"}, {}, {name.file("al"), gi_list});
  std::string summary;
  if (const auto list = alias.gilist      ? alias.gilist
                        : alias.seqidlist ? alias.seqidlist
                                          : alias.taxidlist;
      list && !alias.title)
    alias.title = fmt::format("{} limited by {}", names.front(), list->string());
  if (!alias.title) fail(Fault::kInput, "an alias file of several databases needs -title");
  if (alias.gilist) {
    const std::vector<std::uint64_t> gis = read_gis(*alias.gilist);
    write_file(gi_list, blast::gi_list_bytes(gis));
    summary = fmt::format("Converted {} GIs from {} to binary format in {}\n", gis.size(),
                          alias.gilist->string(), gi_list.string());
    alias.gilist = gi_list;
  }
  for (auto* list : {&alias.gilist, &alias.seqidlist, &alias.taxidlist}) {
    if (*list) *list = seen_from(folder, **list);
  }

  const blast::Name draft{fmt::format("{}.{}.partial", request.out.string(), ::getpid()), request.molecule};
  const Leftover draft_file(draft.file("al"));
  write_file(draft_file.path(), blast::alias_text(alias));
  const Database database(fmt::format("\"{}\"", draft.path.string()), request.molecule, tell);
  refuse_to_overwrite(flags, {"logfile"}, database.files(), {name.file("al")});
  const Totals totals = database.totals();
  if (totals.records == 0) fail(Fault::kDatabase, "the list names none of the database's sequences");
  alias.nseq = totals.records;
  alias.length = totals.letters;
  write_file(name.file("al"), blast::alias_text(alias));
  return summary + fmt::format("Created {} BLAST (alias) database {} with {} sequences",
                               request.molecule == Molecule::kProtein ? "protein" : "nucleotide",
                               request.out.string(), totals.records);
}

}  // namespace

void run_aliastool(Arguments arguments) {
  AliastoolRequest request;
  const ParsedFlags flags = parse_flags(
      "aliastool -dblist \"NAME...\" -dbtype prot|nucl -title TEXT -out NAME", flags_of(request), arguments);
  if (flags.answer) return print(*flags.answer);
  const std::string summary =
      request.gi_file_in || request.seqid_file_in ? write_list(request, flags) : write_alias(request, flags);
  if (!summary.empty()) request.logfile ? open_log(*request.logfile)(summary) : remark(summary);
}

}  // namespace shardblast::cli
