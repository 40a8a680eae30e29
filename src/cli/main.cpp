#include <sys/resource.h>
#include <tbb/global_control.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>

#include <algorithm>
#include <optional>

#include "cli/commands/commands.hpp"
#include "cli/drop_in.hpp"
#include "cli/failure.hpp"
#include "cli/flags/profile_flags.hpp"
#include "cli/launch.hpp"
#include "cluster/together.hpp"
#include "support/file.hpp"
#include "support/leftovers.hpp"

namespace shardblast::cli {
namespace {

constexpr std::string_view kUsage = R"(Usage: shardblast COMMAND [OPTIONS]

BLAST for GPU clusters. Start a search with mpirun or srun to spread it over several ranks.
With SHARDBLAST_ALONE=1 in the environment, each task runs its own command instead.

  makedb       build a database from FASTA
  makeblastdb  build one in BLAST+'s format
  aliastool    write BLAST+'s alias files and binary lists
  import       copy a BLAST+ database into our format
  dbinfo       describe a database
  dbcmd        print a database's sequences, as blastdbcmd does
  verify       check all of a database's checksums
  plan         estimate the GPUs and the time that a search needs
  format       write an archive of -outfmt 11 in another format, as blast_formatter does
  blastp       search a protein database with proteins
  blastn       search a nucleotide database with nucleotides
  blastx       search a protein database with translated nucleotides
  tblastn      search a translated nucleotide database with proteins
  tblastx      search a translated nucleotide database with translated nucleotides
  psiblast     search a protein database in rounds, with profiles
  msa          make a multiple alignment of each protein, for structure prediction
  serve        keep a database ready, for searches with -server and for structure predictors

'shardblast COMMAND -help' lists a command's options.
)";

/// Set if the program was started as a BLAST+ command.
std::optional<Link> started_as;

void die_cleanly(int signal) {
  if (postpone_signal(signal)) return;
  remove_leftovers();
  if (std::signal(signal, SIG_DFL) == SIG_ERR || std::raise(signal) != 0) ::_exit(kUnknownFault);
}

void handle_signals() {
  for (const int signal : {SIGHUP, SIGINT, SIGPIPE, SIGTERM}) {
    // nohup and the like have ignored theirs on purpose.
    if (std::signal(signal, die_cleanly) == SIG_IGN) static_cast<void>(std::signal(signal, SIG_IGN));
  }
  static_cast<void>(std::signal(SIGUSR1, request_stop));
  static_cast<void>(std::signal(SIGXFSZ, SIG_IGN));  // the write then fails, with a message
}

/// Each of a database's volumes keeps a few files open, and nr has hundreds.
void allow_many_files() {
  rlimit files{};
  if (::getrlimit(RLIMIT_NOFILE, &files) != 0) return;
  files.rlim_cur = files.rlim_max;
  static_cast<void>(::setrlimit(RLIMIT_NOFILE, &files));  // an open that fails will say why
}

/// Commands other than searches are rank 0's alone.
void run_alone(const std::string& command, Arguments arguments) {
  std::optional<tbb::global_control> threads;
  if (const auto most = default_threads())
    threads.emplace(tbb::global_control::max_allowed_parallelism, *most);
  if (command == "makeblastdb") return run_makeblastdb(arguments);
  if (command == "aliastool") return run_aliastool(arguments);
  if (command == "makedb") return run_makedb(arguments);
  if (command == "import") return run_import(arguments);
  if (command == "dbcmd") return run_dbcmd(arguments);
  if (command == "plan") return run_plan(arguments);
  if (command == "format") return run_formatter(arguments);
  if (command == "dbinfo") return run_dbinfo(arguments);
  if (command == "verify") return run_verify(arguments);
  if (command == "-version" || command == "--version") return print(version_text());
  if (command == "-help" || command == "--help" || command == "-h" || command == "help") return print(kUsage);
  fail(Fault::kInput, "{}\n\n{}",
       command.empty() ? "a command is needed" : "unknown command '" + command + "'",
       kUsage.substr(0, kUsage.size() - 1));
}

/// A task can start MPI only once, and then waits for all the others; so only work that must be done once
/// does.
bool joins_launched_ranks(Arguments words) {
  if (started_as || words.empty() || is_told_to_run_alone()) return false;
  if (find_flag(words, "version") || find_flag(words, "help") || find_flag(words, "h")) return false;
  return std::ranges::count(split("makedb import makeblastdb psiblast msa serve"), words.front()) > 0 ||
         std::ranges::count(kPrograms, words.front(), &ProgramTraits::name) > 0;
}

int run(World& world, Arguments words) {
  require_same_work(world, words);
  const std::string command = words.empty() ? "" : words.front();
  const Arguments arguments = words.subspan(words.empty() ? 0 : 1);
  if (started_as && std::ranges::count(arguments, "-version") > 0) {
    print(blast_version_text(*started_as));
    return 0;
  }
  for (const ProgramTraits& program : kPrograms) {
    if (command == program.name)
      return run_search_command({.options = {.program = program.program}}, world, arguments);
  }
  if (command == "psiblast") return run_search_command(psiblast_request(), world, arguments);
  if (command == "msa") return run_search_command(msa_request(), world, arguments);
  if (command == "serve") return run_serve(world, arguments);
  together(world, [&] {
    if (world.is_root()) run_alone(command, arguments);
  });
  return 0;
}

int run_and_report(std::string_view path, std::vector<std::string> words) {
  started_as = find_link(path);
  if (started_as) words.emplace(words.begin(), started_as->command);
  std::optional<World> world;
  try {
    File::set_aside_standard_output();  // NCCL and UCX log there
    world.emplace(joins_launched_ranks(words) ? World::join() : World());
    int status = 0;
    try {
      status = run(*world, words);
    } catch (const SharedError& error) {
      if (world->is_root()) tell_error(static_cast<int>(error.fault()), error.what());
      status = static_cast<int>(error.fault());
    }
    world->finish();
    return status;
  } catch (const std::exception&) {
    return report_failure(world ? &*world : nullptr);
  }
}

}  // namespace

void tell(std::string_view message) {
  // There is nowhere to report that standard error has failed.
  static_cast<void>(std::fputs(fmt::format("shardblast: {}\n", message).c_str(), stderr));
}

void tell_error(int status, std::string_view message) {
  // Callers of BLAST+ look for these words.
  const bool is_blasts = started_as && status == static_cast<int>(Fault::kDatabase);
  tell(fmt::format("{}error: {}", is_blasts ? "BLAST Database " : "", message));
}

void remark(std::string_view message) {
  if (!started_as) tell(message);
}

std::optional<std::uint32_t> default_threads() { return started_as ? std::optional(1U) : std::nullopt; }

std::string_view link_name() { return started_as ? started_as->name : ""; }

void print(std::string_view text) { File::standard_output().write(text); }

}  // namespace shardblast::cli

int main(int argc, char** argv) {
  try {
    shardblast::cli::handle_signals();
    shardblast::cli::allow_many_files();
    return shardblast::cli::run_and_report(argv[0], std::vector<std::string>(argv + 1, argv + argc));
  } catch (...) {
    return shardblast::cli::kUnknownFault;  // reporting an error has itself failed
  }
}
