// The flags of psiblast, of msa and of tblastn -in_pssm.
#pragma once

#include <string_view>

#include "cli/flags/search_flags.hpp"

namespace shardblast::cli {

/// Before any flag is read: blastp's, with rounds.
SearchRequest psiblast_request();
SearchRequest msa_request();

/// The name of the request's command.
std::string_view command_of(const SearchRequest& request);

/// Makes the flags of blastp or tblastn those of the request's command.
void add_profile_flags(std::vector<FlagGroup>& groups, SearchRequest& request);

}  // namespace shardblast::cli
