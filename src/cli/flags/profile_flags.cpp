#include "cli/flags/profile_flags.hpp"

#include <algorithm>

#include "support/choice.hpp"

namespace shardblast::cli {
namespace {

constexpr std::uint32_t kMsaSubjects = 2000;

void keep_flags(std::vector<FlagGroup>& groups, const std::function<bool(const Flag&)>& is_kept) {
  for (FlagGroup& group : groups) std::erase_if(group.flags, std::not_fn(is_kept));
  std::erase_if(groups, [](const FlagGroup& group) { return group.flags.empty(); });
}

void remove_flags(std::vector<FlagGroup>& groups, std::string_view names) {
  keep_flags(groups, [&](const Flag& flag) { return std::ranges::count(split(names), flag.name) == 0; });
}

Flag& flag_named(std::vector<FlagGroup>& groups, std::string_view name) {
  for (FlagGroup& group : groups) {
    if (const auto flag = std::ranges::find(group.flags, name, &Flag::name); flag != group.flags.end())
      return *flag;
  }
  fail(Fault::kEngine, "there is no flag -{}", name);
}

/// It must be taken after -query.
Flag input_flag(SearchRequest& request, std::string name, std::string help, QueryKind kind) {
  const auto take = [&request, kind](const Value& value) {
    ProfileOptions& profile =
        request.options.profile ? *request.options.profile : request.options.profile.emplace();
    if (request.queries.file != "-" || profile.queries != QueryKind::kSequences)
      fail(Fault::kInput, "give only one of -query, -in_msa and -in_pssm");
    profile.queries = kind;
    request.queries.file = value.text;
  };
  return {std::move(name), "FILE", std::move(help), take};
}

Flag pssm_flag(SearchRequest& request) {
  return input_flag(request, "in_pssm", "in place of -query, a profile from psiblast -out_pssm",
                    QueryKind::kPssm);
}

void add_tblastn_flags(std::vector<FlagGroup>& groups, SearchRequest& request) {
  groups.front().flags.push_back(pssm_flag(request));
  // As in BLAST+, a PSSM's HSPs are not linked unless that is asked for.
  Flag& flag = flag_named(groups, "sum_stats");
  flag.take = [&options = request.options, take = flag.take](const Value& value) {
    take(value);
    if (value.is_fallback && options.profile) options.sum_stats = false;
  };
}

FlagGroup round_flags(ProfileOptions& profile) {
  return {"Rounds",
          {{"num_iterations", "N", "the most rounds; with 0, until no subject is new",
            number_into(profile.num_iterations), std::to_string(profile.num_iterations)},
           {"inclusion_ethresh", "E", "HSPs below this make the next round's profile",
            number_into(profile.inclusion_ethresh), fmt::format("{}", profile.inclusion_ethresh)}}};
}

FlagGroup psiblast_flags(SearchRequest& request) {
  ProfileOptions& profile = request.options.profile.value();
  const auto of_alignment = [&profile](Take take) {
    return [&profile, take = std::move(take)](const Value& value) {
      if (profile.queries != QueryKind::kAlignment) fail(Fault::kInput, "{} needs -in_msa", value.flag);
      take(value);
    };
  };
  const auto refuse_pattern = [](const Value&) {
    fail(Fault::kInput, "-phi_pattern is not supported; there is no PHI-BLAST");
  };
  return {"Profiles",
          {input_flag(request, "in_msa",
                      "in place of -query, an alignment in FASTA, A3M, Clustal, Stockholm or PHYLIP",
                      QueryKind::kAlignment),
           {"msa_master_idx", "N", "its row that is the query; by default the first",
            of_alignment(number_into(profile.msa_master_idx))},
           {"ignore_msa_master", "", "make the profile of its other rows alone",
            of_alignment(boolean_into(profile.ignore_msa_master))},
           pssm_flag(request),
           {"pseudocount", "N", "the weight of the matrix in each column; 0 suits it to the column",
            number_into(profile.pseudocount), "0"},
           {"gap_trigger", "BITS", "the score at which a seed is extended with gaps",
            number_into(profile.gap_trigger), "22"},
           {"out_pssm", "FILE", "save the profile that the last round searched with",
            text_into(profile.out_pssm)},
           {"out_ascii_pssm", "FILE", "the same, as a table", text_into(profile.out_ascii_pssm)},
           {"save_pssm_after_last_round", "", "save the profile of the last round's hits instead",
            boolean_into(profile.save_pssm_after_last_round)},
           {"save_each_pssm", "", "save every profile, as FILE.1, FILE.2 and so on",
            boolean_into(profile.save_each_pssm)},
           {"phi_pattern", "FILE", "not supported", refuse_pattern}}};
}

FlagGroup alignment_flags(SearchRequest& request) {
  MsaOptions& msa = request.options.profile.value().msa.value();
  const auto take_format = [&](const Value& value) {
    using enum MsaFormat;
    msa.msa_format =
        choose<MsaFormat>(value.flag, value.text, {{"a3m", kA3m}, {"stockholm", kStockholm}, {"csv", kCsv}});
  };
  const auto take_pairing = [&](const Value& value) {
    using enum ChainPairing;
    msa.pairing = choose<ChainPairing>(value.flag, value.text,
                                       {{"greedy", kGreedy}, {"complete", kComplete}, {"none", kNone}});
  };
  return {
      "Alignments",
      {{"out", "DIR", "the folder that gets a file for each query", text_into(msa.out)},
       {"hits", "FILE", "also write each query's last round, in format 6", text_into(request.out)},
       {"msa_format", "a3m|stockholm|csv", "csv is Boltz's, with a file for each chain", take_format, "a3m"},
       {"msa_evalue", "E", "the highest E-value of a row", number_into(msa.msa_evalue), "0.1"},
       {"max_identity", "PERCENT", "leave out a row that is more like an earlier one; 100 keeps all",
        number_into(msa.max_identity), "95"},
       {"pairing", "greedy|complete|none",
        "of a complex, whose chains ':' joins: pair the species that have two chains, or all", take_pairing,
        "greedy"}}};
}

}  // namespace

SearchRequest psiblast_request() {
  SearchRequest request;
  request.options.profile.emplace();
  return request;
}

SearchRequest msa_request() {
  SearchRequest request;
  request.out = "/dev/null";
  request.format = {.outfmt = "6"};
  request.options.max_target_seqs = kMsaSubjects;
  request.options.profile = {.num_iterations = 3, .inclusion_ethresh = 0.01, .msa = MsaOptions()};
  return request;
}

std::string_view command_of(const SearchRequest& request) {
  const SearchOptions& options = request.options;
  if (options.program != Program::kBlastp || !options.profile) return traits_of(options.program).name;
  return options.profile->msa ? "msa" : "psiblast";
}

void add_profile_flags(std::vector<FlagGroup>& groups, SearchRequest& request) {
  if (request.options.program == Program::kTblastn) add_tblastn_flags(groups, request);
  if (!request.options.profile) return;
  ProfileOptions& profile = *request.options.profile;
  if (profile.msa) {
    std::vector<std::string> kept;
    for (const FlagGroup& group : {run_flags(request), filter_flags(request.filter)}) {
      for (const Flag& flag : group.flags) kept.push_back(flag.name);
    }
    for (const std::string_view name : split("query db subject report evalue max_target_seqs dbsize "
                                             "qcov_hsp_perc seg lcase_masking sensitivity"))
      kept.emplace_back(name);
    keep_flags(groups, [&](const Flag& flag) { return std::ranges::count(kept, flag.name) > 0; });
    flag_named(groups, "max_target_seqs").help =
        fmt::format("the most subjects for each query; by default {}", kMsaSubjects);
  } else {
    remove_flags(groups, "task ungapped");
  }
  groups.insert(groups.begin() + 1,
                {round_flags(profile), profile.msa ? alignment_flags(request) : psiblast_flags(request)});
}

}  // namespace shardblast::cli
