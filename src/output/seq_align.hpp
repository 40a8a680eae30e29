// A hit as NCBI's Seq-aligns.
#pragma once

#include <vector>

#include "output/asn1.hpp"
#include "output/report.hpp"
#include "output/search_summary.hpp"

namespace shardblast::asn {

/// kExact adds what gives a search's own bytes back: every digit, and the subject's ordinal.
enum class Detail { kBlasts, kExact };

std::vector<Value> seq_aligns(const SearchSummary& search, const QueryReport& query, const Hit& hit,
                              Detail detail);

/// Positions count from 0 and include both ends.
Value seq_interval(std::uint64_t from, std::uint64_t to, std::string_view strand, const Value& id);

}  // namespace shardblast::asn
