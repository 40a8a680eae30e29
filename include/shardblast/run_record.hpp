// What a run did and how long it took.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace shardblast {

/// Steps overlap, so these can sum to more than the run's time.
struct StepSeconds {
  double start = 0;
  double read_queries = 0;
  double load = 0;  ///< waiting for the database; loading that runs under a scan is not counted
  double filter = 0;
  double score = 0;
  double first_merge = 0;
  double align = 0;
  double second_merge = 0;
  double write = 0;
};

/// Query-subject pairs that came out of each step.
struct StepCounts {
  std::uint64_t pairs = 0;
  std::uint64_t filter = 0;
  std::uint64_t score = 0;
  std::uint64_t first_merge = 0;
  std::uint64_t align = 0;
  std::uint64_t second_merge = 0;
};

struct RankRecord {
  std::string host;
  std::string device;
  std::uint32_t threads = 0;
  std::uint64_t slabs = 0;
  bool resident = true;
  std::uint64_t letters = 0;
  std::uint64_t filter_cells = 0;
  std::uint64_t score_cells = 0;
  std::uint64_t merge_bytes = 0;  ///< summed over the ranks, to find the best hits
  std::uint64_t sent_bytes = 0;
  std::uint64_t loaded_bytes = 0;
  std::uint64_t peak_host_bytes = 0;
  std::uint64_t peak_gpu_bytes = 0;
  StepSeconds seconds;
  StepCounts survivors;
};

struct RunRecord {
  std::string merge;
  std::uint64_t batches = 0;
  std::uint64_t queries = 0;
  std::uint64_t query_letters = 0;
  std::uint64_t queries_in_file = 0;  ///< up to the end of this run's part
  bool stopped = false;
  std::vector<RankRecord> ranks;
};

}  // namespace shardblast
