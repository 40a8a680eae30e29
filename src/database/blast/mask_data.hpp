// The files of makeblastdb's -mask_data: ASN.1's Blast-db-mask-info, binary or as text, as dustmasker,
// segmasker, windowmasker and convert2blastmask write it.
#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "database/index.hpp"
#include "sequence/interval.hpp"

namespace shardblast::blast {

struct MaskData {
  MaskAlgorithm algorithm;  ///< with its program's usual id
  /// By the seq_id_key() of each sequence.
  std::map<std::string, std::vector<Interval>> masks;
};

MaskData read_mask_data(const std::filesystem::path& path);

}  // namespace shardblast::blast
