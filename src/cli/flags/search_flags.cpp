#include "cli/flags/search_flags.hpp"

#include "cli/flags/profile_flags.hpp"
#include "support/choice.hpp"

namespace shardblast::cli {
namespace {

Range parse_range(const Value& value) {
  const std::size_t dash = value.text.find('-');
  const auto first = to_number<std::uint64_t>(value.text.substr(0, dash));
  const auto last = to_number<std::uint64_t>(value.text.substr(dash + 1));
  if (dash == std::string::npos || !first || !last) value.reject("START-STOP, counted from 1");
  return {*first, *last};
}

std::optional<SegOptions> parse_seg(const Value& value) {
  if (value.text == "no") return std::nullopt;
  if (value.text == "yes") return SegOptions{};
  const auto words = split(value.text);
  if (words.size() != 3) value.reject("yes, no or 'WINDOW LOW HIGH'");
  const auto part = [&](std::size_t at) { return Value{value.flag, std::string(words[at])}; };
  return SegOptions{part(0).number<std::uint32_t>(), part(1).number<double>(), part(2).number<double>()};
}

std::optional<DustOptions> parse_dust(const Value& value) {
  if (value.text == "no") return std::nullopt;
  if (value.text == "yes") return DustOptions{};
  if (value.is_fallback) return kTasksDust;
  const auto words = split(value.text);
  if (words.size() != 3) value.reject("yes, no or 'LEVEL WINDOW LINKER'");
  const auto part = [&](std::size_t at) { return Value{value.flag, std::string(words[at])}; };
  return DustOptions{part(0).number<std::uint32_t>(), part(1).number<std::uint32_t>(),
                     part(2).number<std::uint32_t>()};
}

CompositionMode parse_composition(const Value& value) {
  using enum CompositionMode;
  return choose<CompositionMode>(value.flag, value.text,
                                 {{"0", kOff},
                                  {"F", kOff},
                                  {"f", kOff},
                                  {"1", kScale},
                                  {"2", kConditional},
                                  {"T", kConditional},
                                  {"t", kConditional},
                                  {"D", kConditional},
                                  {"d", kConditional},
                                  {"3", kRefit}});
}

FlagGroup file_flags(SearchRequest& request) {
  return {"Input and output",
          {{"query", "FILE", "FASTA or FASTQ, plain or compressed; - is standard input",
            text_into(request.queries.file), "-"},
           {"query_loc", "START-STOP", "search only this part of each query",
            [&](const Value& value) { request.options.query_loc = parse_range(value); }},
           {"db", "\"NAME...\"", "databases from makedb, here or in BLASTDB", text_into(request.database)},
           {"subject", "FILE", "sequences to search in place of a database", text_into(request.subject)},
           {"subject_loc", "START-STOP", "search only this part of each of them",
            [&](const Value& value) { request.subject_loc = parse_range(value); }},
           {"out", "FILE", "- is standard output", text_into(request.out), "-"},
           {"report", "FILE", "write times and counts for each stage and rank, as JSON",
            text_into(request.report)}}};
}

FlagGroup hit_flags(SearchRequest& request) {
  SearchOptions& options = request.options;
  return {"Hits",
          {{"evalue", "E", "the highest E-value to report; 1000 in blastn-short and 20000 in blastp-short",
            [&](const Value& value) {
              if (!value.is_fallback) options.evalue = value.number<double>();
            },
            "10"},
           {"max_target_seqs", "N", "the most subjects for each query; by default 500",
            number_into(request.max_target_seqs)},
           {"max_hsps", "N", "the most HSPs for each subject", number_into(options.max_hsps)},
           {"qcov_hsp_perc", "PERCENT", "the least of the query that an HSP must cover",
            number_into(options.qcov_hsp_perc)},
           {"culling_limit", "N", "drop an HSP that N better ones cover on the query",
            number_into(options.culling_limit)},
           {"best_hit_overhang", "SHARE",
            "drop an HSP that lies within a better one, lengthened at each end by this share; try 0.1",
            number_into(options.best_hit_overhang)},
           {"best_hit_score_edge", "SHARE", "by how much its score for each letter must be lower; try 0.1",
            number_into(options.best_hit_score_edge)},
           {"subject_besthit", "", "keep only a subject's best HSP for each part of the query",
            boolean_into(options.subject_besthit)},
           {"dbsize", "N", "the database's letters, for E-values", number_into(options.dbsize)},
           {"searchsp", "N", "the whole search space, for E-values", number_into(options.searchsp)}}};
}

Flag strand_flag(SearchOptions& options) {
  const auto take = [&](const Value& value) {
    options.strand =
        choose<Strand>(value.flag, value.text,
                       {{"both", Strand::kBoth}, {"plus", Strand::kPlus}, {"minus", Strand::kMinus}});
  };
  return {"strand", "both|plus|minus", "of the query", take, "both"};
}

/// tblastx has none of these.
std::vector<Flag> gapped_protein_flags(SearchOptions& options) {
  const std::string program(traits_of(options.program).name);
  return {{"task", "NAME",
           fmt::format("{0}, or {0}-fast for very many queries{1}", program,
                       options.program == Program::kBlastp ? ", or blastp-short for peptides" : ""),
           text_into(options.task), program},
          {"gapopen", "N", "the cost of a gap; by default the matrix's own", number_into(options.gapopen)},
          {"gapextend", "N", "the cost of each of its letters", number_into(options.gapextend)},
          {"ungapped", "", "align without gaps; needs -comp_based_stats 0", boolean_into(options.ungapped)},
          {"comp_based_stats", "MODE",
           "0 none; 1 scale the matrix; 2 refit it where that suits the pair; 3 always refit it",
           [&](const Value& value) { options.comp_based_stats = parse_composition(value); }, "2"}};
}

FlagGroup protein_flags(SearchOptions& options) {
  using enum Sensitivity;
  const bool is_blastp = options.program == Program::kBlastp;
  const auto take_seg = [&](const Value& value) {
    options.seg = parse_seg(value);
    options.seg_by_default = false;
  };
  FlagGroup group{
      "Scoring",
      {{"matrix", "NAME",
        fmt::format("BLOSUM45, 50, 62, 80 or 90, or PAM30, 70 or 250; by default BLOSUM62{}",
                    is_blastp ? ", and PAM30 for blastp-short" : ""),
        text_into(options.matrix)},
       {"seg", "yes|no|\"W L H\"", "mask the query's regions of low complexity", take_seg,
        is_blastp ? "no" : "12 2.2 2.5"},
       {"soft_masking", "true|false", "masked letters start no hit, but are scored",
        boolean_into(options.soft_masking)},
       {"lcase_masking", "", "mask the query's lower-case letters", boolean_into(options.lcase_masking)},
       {"sensitivity", "LEVEL", "fast, default, high, or exhaustive to score every pair",
        [&](const Value& value) {
          options.sensitivity = choose<Sensitivity>(
              value.flag, value.text,
              {{"fast", kFast}, {"default", kDefault}, {"high", kHigh}, {"exhaustive", kExhaustive}});
        },
        "default"}}};
  if (options.program != Program::kTblastx) {
    const std::vector<Flag> gapped = gapped_protein_flags(options);
    group.flags.insert(group.flags.begin(), gapped.begin(), gapped.end());
  }
  return group;
}

FlagGroup translation_flags(SearchOptions& options) {
  const auto code_flag = [](std::string name, std::string_view side, int& target) {
    return Flag{std::move(name), "N", fmt::format("NCBI's number for the genetic code of the {}", side),
                number_into(target), "1"};
  };
  const ProgramTraits& program = traits_of(options.program);
  std::vector<Flag> flags;
  if (program.translates_queries())
    flags = {strand_flag(options), code_flag("query_gencode", "queries", options.query_gencode)};
  if (program.translates_subjects()) flags.push_back(code_flag("db_gencode", "subjects", options.db_gencode));
  flags.push_back({"sum_stats", "true|false", "HSPs in a row share one E-value",
                   boolean_into(options.sum_stats), "true"});
  flags.push_back({"max_intron_length", "N",
                   options.program == Program::kTblastx
                       ? "must be 0, as in BLAST+"
                       : "the most bases between such HSPs; 0 means 122, or any number with -ungapped",
                   number_into(options.max_intron_length), "0"});
  return {"Translation", std::move(flags)};
}

FlagGroup nucleotide_flags(SearchOptions& options) {
  return {
      "Scoring (defaults depend on the task)",
      {{"task", "NAME", "megablast, dc-megablast, blastn or blastn-short", text_into(options.task),
        "megablast"},
       {"reward", "N", "the score of a match", number_into(options.reward)},
       {"penalty", "N", "the score of a mismatch", number_into(options.penalty)},
       {"gapopen", "N", "the cost of a gap", number_into(options.gapopen)},
       {"gapextend", "N", "the cost of each of its bases", number_into(options.gapextend)},
       strand_flag(options),
       {"dust", "yes|no|\"L W K\"", "mask the query's regions of low complexity; no in blastn-short",
        [&](const Value& value) { options.dust = parse_dust(value); }, "20 64 1"},
       {"soft_masking", "true|false", "masked bases start no hit, but are scored",
        boolean_into(options.soft_masking), "true"},
       {"lcase_masking", "", "mask the query's lower-case bases", boolean_into(options.lcase_masking)},
       {"perc_identity", "PERCENT", "the lowest identity of an HSP", number_into(options.perc_identity)},
       {"ungapped", "", "align without gaps", boolean_into(options.ungapped)},
       {"template_type", "TYPE", "coding, optimal or coding_and_optimal", text_into(options.template_type)},
       {"template_length", "N", "16, 18 or 21", number_into(options.template_length)}}};
}

FlagGroup seed_flags(SearchOptions& options) {
  const bool is_blastn = options.program == Program::kBlastn;
  std::vector<Flag> flags{
      {"word_size", "N",
       is_blastn ? "the bases of the exact match that starts a hit" : "the residues of a word",
       number_into(options.word_size)},
      {"window_size", "N", "the distance within which two words start a hit; 0 for one word",
       number_into(options.window_size)},
      {"xdrop_ungap", "BITS", "how far an extension without gaps may fall", number_into(options.xdrop_ungap)},
      {"xdrop_gap", "BITS", "the same for the first one with gaps", number_into(options.xdrop_gap)},
      {"xdrop_gap_final", "BITS", "the same for the final one", number_into(options.xdrop_gap_final)}};
  if (is_blastn) {
    flags.push_back({"off_diagonal_range", "N", "how many diagonals apart those two words may lie",
                     number_into(options.off_diagonal_range)});
    flags.push_back({"no_greedy", "", "extend megablast's seeds by dynamic programming",
                     boolean_into(options.no_greedy)});
    flags.push_back({"min_raw_gapped_score", "N", "the lowest score of an HSP with gaps",
                     number_into(options.min_raw_gapped_score)});
  } else {
    flags.push_back({"threshold", "SCORE", "the lowest score of a word", number_into(options.threshold)});
    flags.push_back(
        {"use_sw_tback", "", "report Smith-Waterman alignments", boolean_into(options.use_sw_tback)});
  }
  return {"Seeds and their extension (defaults depend on the task)", std::move(flags)};
}

}  // namespace

void record_task_defaults(ParsedFlags& flags, const Settings& settings) {
  const auto record = [&](const std::string& name, const std::string& value) {
    if (flags.not_default.emplace(name, value).second) flags.values[name] = value;
  };
  if (settings.evalue != 10) record("evalue", fmt::format("{}", settings.evalue));
  if (settings.program == Program::kBlastn && !settings.dust) record("dust", "no");
}

std::vector<FlagGroup> search_flags(SearchRequest& request) {
  const bool is_blastn = request.options.program == Program::kBlastn;
  std::vector groups{file_flags(request), output_flags(request), hit_flags(request),
                     filter_flags(request.filter),
                     is_blastn ? nucleotide_flags(request.options) : protein_flags(request.options)};
  if (!is_blastn && request.options.program != Program::kBlastp)
    groups.push_back(translation_flags(request.options));
  groups.push_back(seed_flags(request.options));
  groups.push_back(run_flags(request));
  add_profile_flags(groups, request);
  if (command_of(request) != "msa") add_other_blast_flags(groups, request);
  return groups;
}

}  // namespace shardblast::cli
