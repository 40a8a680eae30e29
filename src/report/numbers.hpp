// Numbers as BLAST+ prints them in tables.
#pragma once

#include <string>

namespace shardblast {

std::string format_evalue(double evalue);
std::string format_bit_score(double bits);

}  // namespace shardblast
