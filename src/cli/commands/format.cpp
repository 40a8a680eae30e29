#include "cli/commands/commands.hpp"
#include "cli/overwrite_guard.hpp"
#include "cli/result_writer.hpp"
#include "formatter/formatter.hpp"

namespace shardblast::cli {

void run_formatter(Arguments arguments) {
  // Only the archive knows the program, and blastn has every format.
  SearchRequest request{.options = {.program = Program::kBlastn, .max_target_seqs = kMostTargetSeqs}};
  std::optional<std::string> archive;
  const FlagGroup files{
      "Input and output",
      {{"archive", "FILE", "what a search wrote with -outfmt 11; - is standard input", text_into(archive)},
       {"out", "FILE", "- is standard output", text_into(request.out), "-"},
       {"max_target_seqs", "N", "the most subjects for each query",
        number_into<std::uint32_t>(request.max_target_seqs, 1, kMostTargetSeqs)},
       {"taxonomy", "DIR", "holds the names of taxa; by default the database's folder, or BLASTDB",
        text_into(request.format.taxonomy)}}};
  const ParsedFlags flags =
      parse_flags("format -archive FILE [OPTIONS]", {files, output_flags(request)}, arguments);
  if (flags.answer) return print(*flags.answer);
  if (!archive) fail(Fault::kInput, "give -archive; -help lists the options");
  refuse_to_overwrite(flags, {"out"}, {});
  settle_counts(request);
  for (const std::string& note : request.notes) tell(note);
  const DatabaseFacts for_checkpoints;
  Progress none(0);
  ResultWriter writer(request, flags, for_checkpoints, none);
  format_archives(*archive, request.format, request.options.max_target_seqs, writer, tell);
}

}  // namespace shardblast::cli
