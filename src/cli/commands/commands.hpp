#pragma once

#include <string_view>

#include "cli/flags/flags.hpp"
#include "cluster/world.hpp"
#include "settings/program.hpp"

namespace shardblast::cli {

/// Returns the exit status.
int run_search_command(const ProgramTraits& program, World& world, Arguments arguments);
void run_makedb(Arguments arguments);
void run_import(Arguments arguments);
void run_dbcmd(Arguments arguments);
void run_dbinfo(Arguments arguments);
void run_verify(Arguments arguments);

/// The handler of SIGUSR1.
void request_stop(int signal);

/// A line on standard error.
void tell(std::string_view message);
/// Text on standard output.
void print(std::string_view text);

}  // namespace shardblast::cli
