#include "cli/search_flags.hpp"
#include "support/choice.hpp"

namespace shardblast::cli {

FlagGroup run_flags(SearchRequest& request) {
  RunOptions& run = request.run;
  const auto take_device = [&](const Value& value) {
    run.device = choose<Device>(value.flag, value.text,
                                {{"auto", Device::kAuto}, {"gpu", Device::kGpu}, {"cpu", Device::kCpu}});
  };
  const auto take_merge = [&](const Value& value) {
    run.merge = choose<Merge>(value.flag, value.text,
                              {{"auto", Merge::kAuto}, {"nccl", Merge::kNccl}, {"mpi", Merge::kMpi}});
  };
  return {"Running (the result is the same with any of these)",
          {{"device", "auto|gpu|cpu", "where each rank scans its shard", take_device, "auto"},
           {"merge", "auto|nccl|mpi", "how ranks find their best hits", take_merge, "auto"},
           {"num_threads", "N", "for each rank; by default the cores that it may use",
            number_into<std::uint32_t>(run.num_threads, 1, 4096)},
           {"batch_letters", "N", "query letters in each batch; by default set from the shard's size",
            number_into<std::uint64_t>(run.batch_letters, 1, 100'000'000)},
           {"filter_kernel", "FORM", "auto, wgmma (Hopper) or shared (any GPU)", text_into(run.filter_kernel),
            "auto"},
           {"score_kernel", "FORM", "auto, dpx or int32", text_into(run.score_kernel), "auto"}}};
}

}  // namespace shardblast::cli
