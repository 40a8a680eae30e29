// A record's headers as ASN.1's Blast-def-line-set.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "database/description.hpp"
#include "shardblast/options.hpp"

namespace shardblast::blast {

struct Deflines {
  Description description;
  bool has_own_ids = false;  ///< as with -parse_seqids
};

/// With a `membership_bit`, from 1, only the headers that have it, if any has.
Deflines read_deflines(std::string_view bytes, std::string_view file, Molecule molecule,
                       std::uint32_t membership_bit);

/// Without ids of its own, a record is named for its `number` in its volume.
std::string write_deflines(const Deflines& deflines, Molecule molecule, std::uint64_t number);

}  // namespace shardblast::blast
