// Numbers as BLAST+ prints them in its reports.
#pragma once

#include <cstdint>
#include <string>

#include "scoring/least_evalue.hpp"

namespace shardblast {

inline double reported_evalue(double evalue) { return evalue < kLeastEvalue ? 0 : evalue; }

/// As printf's %.*f.
std::string with_decimals(double number, int decimals);

std::string format_evalue(double evalue);
/// With one digit in place of three, for the pairwise report.
std::string format_short_evalue(double evalue);
std::string format_bit_score(double bits);

inline double percent(std::uint64_t part, std::uint64_t whole) {
  return 100.0 * static_cast<double>(part) / static_cast<double>(whole);
}

/// 1,234,567.
std::string with_commas(std::uint64_t number);

}  // namespace shardblast
