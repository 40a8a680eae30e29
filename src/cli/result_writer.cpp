#include "cli/result_writer.hpp"

#include <tbb/parallel_for.h>

#include "cli/commands/commands.hpp"
#include "database/record_filter.hpp"

namespace shardblast::cli {
namespace {

namespace fs = std::filesystem;

void refuse_to_overwrite_input(const SearchRequest& request, const Database& database) {
  std::vector<fs::path> inputs = database.files();
  inputs.insert(inputs.end(),
                {request.query, request.subject.value_or("-"), request.filter.file().value_or("-")});
  std::error_code missing;
  for (const std::string& output : {request.out, request.report.value_or("-")}) {
    for (const fs::path& input : inputs) {
      if (fs::is_regular_file(output, missing) && fs::equivalent(output, input, missing)) {
        fail(Fault::kInput, "{} is an input of this search, and cannot also be its output", output);
      }
    }
  }
  const auto full = [&](const std::string& path) {
    return fs::weakly_canonical(fs::absolute(path), missing);
  };
  if (request.report && full(*request.report) == full(request.out) && request.out != "/dev/null") {
    fail(Fault::kInput, "-report and -out cannot both be {}", request.out);
  }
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

ResultWriter::ResultWriter(const SearchRequest& request, const ParsedFlags& flags, const Database& database,
                           const Format& format)
    : request_(request), format_(format) {
  refuse_to_overwrite_input(request, database);
  if (!request.checkpoint) {
    open_output();
    return;
  }
  checkpoint_.emplace(*request.checkpoint, fingerprint_of(request, flags, database));
  // The file is made at the end, so that a killed run leaves none; but a bad name should show now.
  if (std::error_code error; request.out != "-" && !fs::exists(request.out, error)) PendingFile{request.out};
  if (first_query() > 0)
    tell(fmt::format("resuming from the checkpoint {} after query {}", *request.checkpoint, first_query()));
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
    checkpoint_->append(all, results.back().ordinal + 1);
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
