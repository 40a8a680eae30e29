#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "cli/flags/search_flags.hpp"
#include "cluster/world.hpp"
#include "settings/program.hpp"

namespace shardblast::cli {

/// Returns the exit status.
int run_search_command(SearchRequest request, World& world, Arguments arguments);
int run_serve(World& world, Arguments arguments);
void run_makedb(Arguments arguments);
void run_makeblastdb(Arguments arguments);
void run_aliastool(Arguments arguments);
void run_import(Arguments arguments);
void run_dbcmd(Arguments arguments);
void run_plan(Arguments arguments);
void run_formatter(Arguments arguments);
void run_dbinfo(Arguments arguments);
void run_verify(Arguments arguments);

/// The program's allocator keeps freed memory for later, which would count against the search's limit.
void limit_allocator_cache(const World& world, const RunOptions& run);

/// The handler of SIGUSR1.
void request_stop(int signal);

/// A line on standard error.
void tell(std::string_view message);
void tell_error(int status, std::string_view message);
/// One that reports no trouble. The links hold these back: some pipelines fail on any standard error.
void remark(std::string_view message);
/// For a command without -num_threads: one through a link, as in BLAST+, and otherwise no limit.
std::optional<std::uint32_t> default_threads();
/// The BLAST+ command as which the program was started, or nothing.
std::string_view link_name();
/// Text on standard output.
void print(std::string_view text);

}  // namespace shardblast::cli
