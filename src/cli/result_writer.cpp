#include "cli/result_writer.hpp"

#include <algorithm>
#include <cctype>

#include "cli/commands/commands.hpp"
#include "cli/flags/profile_flags.hpp"
#include "cli/overwrite_guard.hpp"
#include "search/select_records.hpp"

namespace shardblast::cli {
namespace {

namespace fs = std::filesystem;

/// Only options that differ from their default count, so that a later release with more of them can resume.
/// The format always does, as stored text must never be continued in another.
Fingerprint fingerprint_of(const SearchRequest& request, const ParsedFlags& flags,
                           const DatabaseFacts& database, const ResultStart& start) {
  Fingerprint fingerprint{{"the program", std::string(command_of(request))},
                          {"the query file's checksum", fingerprint_of_file(request.queries.file)},
                          {"the database's checksum", fmt::format("{:016x}", database.checksum)}};
  for (const auto& [name, value] : flags.not_default) fingerprint["-" + name] = value;
  fingerprint["-outfmt"] = request.format.outfmt;
  for (const char* name : {"-query", "-db", "-subject", "-out", "-report", "-config", "-taxonomy"})
    fingerprint.erase(name);
  fingerprint.erase("-hits");
  if (command_of(request) == "msa")
    fingerprint["-out"] = flags.values.at("out");  // it holds the finished files
  if (start.filter_checksum) {
    for (const char* name : {"-gilist", "-negative_gilist"}) fingerprint.erase(name);
    fingerprint[request.filter.records ? flag_of(*request.filter.records) : "the alias files' selection"] =
        fmt::format("a list with the checksum {:016x}", *start.filter_checksum);
  }
  if (start.taxon_names_checksum)
    fingerprint["the checksum of the names of taxa"] = fmt::format("{:016x}", *start.taxon_names_checksum);
  SearchRequest unused;
  for (const Flag& flag : run_flags(unused).flags) fingerprint.erase("-" + flag.name);
  if (request.queries.parts > 1)
    fingerprint["-query_part"] = fmt::format("{}/{}", request.queries.part, request.queries.parts);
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

std::uint64_t ResultWriter::start(const ResultStart& start) {
  refuse_to_overwrite(
      flags_, search_outputs(), start.inputs,
      request_.checkpoint ? Checkpoint::files_in(*request_.checkpoint) : std::vector<fs::path>());
  if (const FormatKind kind = format_kind(request_.format.outfmt, request_.options.program);
      has_file_for_each_query(kind)) {
    documents_.emplace(request_.out, kind, [this](const fs::path& document) {
      refuse_to_overwrite(flags_, search_outputs(), {}, {document});
    });
  }
  if (request_.checkpoint) {
    open_checkpoint(*request_.checkpoint, start);
  } else {
    out_.emplace(request_.out).write(start.header);
  }
  if (request_.report) report_.emplace(*request_.report);
  return checkpoint_ ? checkpoint_->next_query() : 0;
}

void ResultWriter::open_checkpoint(const fs::path& folder, const ResultStart& start) {
  header_ = start.header;
  const Checkpoint& checkpoint = checkpoint_.emplace(
      folder, fingerprint_of(request_, flags_, database_, start),
      TextOrigin{request_.queries.file, traits_of(request_.options.program).queries, request_.format.outfmt});
  // The file is made at the end, so that a killed run leaves none; but a bad name should show now. It may lie
  // in the checkpoint's folder.
  Output::check(request_.out);
  if (checkpoint.next_query() == 0) return;
  tell(fmt::format("resuming from the checkpoint {} after query {}", folder.string(),
                   checkpoint.next_query()));
  if (Checkpoint::dates_from_format1(folder)) {
    tell(
        "warning: an earlier release began this search. Its text and defaults are kept, though this release "
        "may find other hits; to search every query anew, remove the checkpoint");
  }
}

void ResultWriter::write(std::string_view text) {
  if (checkpoint_) return checkpoint_->append(text);
  progress_.clear();
  put(text);
}

void ResultWriter::put(std::string_view text) {
  if (documents_) return documents_->write(text);
  out_.value().write(text);
}

void ResultWriter::reached(std::uint64_t next_query) {
  if (checkpoint_) checkpoint_->commit(next_query);
}

void ResultWriter::finish(std::string_view footer) {
  progress_.clear();
  if (checkpoint_) {
    out_.emplace(request_.out).write(header_);
    checkpoint_.value().read([&](std::string_view text) { put(text); });
  }
  if (documents_) documents_->write_list(out_.value());
  out_.value().write(footer);
  out_.value().finish();
}

}  // namespace shardblast::cli
