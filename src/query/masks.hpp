// Which letters of a query -lcase_masking, SEG and DUST mask: for the search, and for its reports.
#pragma once

#include <vector>

#include "query/frame.hpp"
#include "query/reader.hpp"
#include "sequence/translation.hpp"
#include "shardblast/results.hpp"

namespace shardblast {

std::vector<Letter> without_case(const Query& query);

/// Counted in `letters`, which are this frame of the query; in frame 0, the query without case. They are in
/// no order, and may overlap.
std::vector<Interval> find_masks(const Query& query, int frame, Letters letters, const Settings& settings);

QueryFrame prepare_protein(const Query& query, const Settings& settings);

/// The frames that -strand asks for, masked; for a protein, its only one.
std::vector<QueryFrame> prepare_frames(const Query& query, const Settings& settings, const GeneticCode& code);

/// For QueryResult::masks, but with frames that count from the ends of -query_loc.
std::vector<FrameMasks> list_masks(const Query& query, const Settings& settings, const GeneticCode& code);

}  // namespace shardblast
