#include "cli/result_writer.hpp"

#include <tbb/parallel_for.h>

#include <algorithm>
#include <cctype>

#include "cli/commands/commands.hpp"
#include "cli/overwrite_guard.hpp"
#include "database/record_filter.hpp"

namespace shardblast::cli {
namespace {

namespace fs = std::filesystem;

void guard_inputs(const SearchRequest& request, const ParsedFlags& flags, const Database& database) {
  std::vector<fs::path> inputs = database.files();
  for (const char* name : {"nodes.dmp", "names.dmp", "merged.dmp"}) {
    if (const auto path = find_taxonomy_file(name, request.filter.taxonomy, database))
      inputs.push_back(*path);
  }
  refuse_to_overwrite(
      flags, {"out", "report"}, inputs,
      request.checkpoint ? Checkpoint::files_in(*request.checkpoint) : std::vector<fs::path>());
}

/// Only options that differ from their default count, so that a later release with more of them can resume.
/// The format always does, as stored text must never be continued in another.
Fingerprint fingerprint_of(const SearchRequest& request, const ParsedFlags& flags, const Database& database) {
  Fingerprint fingerprint{{"the program", std::string(traits_of(request.options.program).name)},
                          {"the query file's checksum", fingerprint_of_file(request.query)},
                          {"the database's checksum", fmt::format("{:016x}", database.index().checksum())}};
  for (const auto& [name, value] : flags.not_default) fingerprint["-" + name] = value;
  fingerprint["-outfmt"] = request.outfmt;
  for (const char* name : {"-query", "-db", "-subject", "-out", "-report", "-config", "-taxonomy"})
    fingerprint.erase(name);
  if (const RecordFilter* filter = database.selection().filter(); filter != nullptr && request.filter.flag)
    fingerprint[request.filter.flag->flag] =
        fmt::format("a list with the checksum {:016x}", filter->checksum());
  if (request.taxon_names)
    fingerprint["the checksum of the names of taxa"] =
        fmt::format("{:016x}", request.taxon_names->checksum());
  SearchRequest unused;
  for (const Flag& flag : run_flags(unused).flags) fingerprint.erase("-" + flag.name);
  if (request.part.count > 1)
    fingerprint["-query_part"] = fmt::format("{}/{}", request.part.number, request.part.count);
  return fingerprint;
}

}  // namespace

void keep_defaults_of_checkpoint(World& world, SearchRequest& request) {
  if (!request.checkpoint) return;
  const bool is_old = world.is_root() && Checkpoint::dates_from_format1(*request.checkpoint);
  if (world.broadcast(is_old ? "format 1" : "").empty()) return;
  SearchOptions& options = request.options;
  if (!options.evalue) options.evalue = 10;
  if (options.program == Program::kBlastn && options.dust == kTasksDust) options.dust = DustOptions{};
  const auto same_letter = [](unsigned char given, char upper) { return std::toupper(given) == upper; };
  if (std::ranges::equal(options.matrix.value_or(""), std::string_view("PAM250"), same_letter)) {
    options.gapopen = options.gapopen.value_or(14);
    options.gapextend = options.gapextend.value_or(2);
  }
}

ResultWriter::ResultWriter(const SearchRequest& request, const ParsedFlags& flags, const Database& database,
                           const Format& format)
    : request_(request), format_(format) {
  guard_inputs(request, flags, database);
  if (!request.checkpoint) {
    open_output();
    return;
  }
  // The file is made at the end, so that a killed run leaves none; but a bad name should show now. It may lie
  // in the checkpoint's folder.
  checkpoint_.emplace(*request.checkpoint, fingerprint_of(request, flags, database),
                      TextOrigin{request.query, traits_of(request.options.program).queries, request.outfmt});
  Output::check(request.out);
  if (first_query() == 0) return;
  tell(fmt::format("resuming from the checkpoint {} after query {}", *request.checkpoint, first_query()));
  if (Checkpoint::dates_from_format1(*request.checkpoint)) {
    tell(
        "warning: an earlier release began this search. Its text and defaults are kept, though this release "
        "may "
        "find other hits; to search every query anew, remove the checkpoint");
  }
}

/// The first part has the header and the last the footer, so that parts concatenate to the whole.
void ResultWriter::open_output() {
  out_.emplace(request_.out);
  if (request_.part.number == 1) out_->write(format_.header());
}

void ResultWriter::write(std::span<const QueryResult> results) {
  std::vector<std::string> texts(results.size());
  tbb::parallel_for(std::size_t{0}, results.size(),
                    [&](std::size_t at) { texts[at] = format_.format(results[at]); });
  std::string all;
  for (std::string& text : texts) all += std::exchange(text, {});
  if (checkpoint_) {
    checkpoint_->append(all);
    checkpoint_->commit(results.back().ordinal + 1);
  } else {
    out_.value().write(all);
  }
}

void ResultWriter::finish(std::uint64_t queries_in_file) {
  if (checkpoint_) {
    open_output();
    checkpoint_.value().copy_to(out_.value());
  }
  if (request_.part.number == request_.part.count) out_.value().write(format_.footer(queries_in_file));
  out_.value().finish();
}

}  // namespace shardblast::cli
