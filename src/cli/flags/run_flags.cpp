#include "cli/flags/search_flags.hpp"
#include "support/choice.hpp"

namespace shardblast::cli {

namespace {

void parse_part(const Value& value, Queries& queries) {
  const auto words = split(value.text, "/");
  const auto number = [&](std::size_t at) {
    return words.size() == 2 ? to_number<std::uint32_t>(words[at]).value_or(0) : 0;
  };
  if (number(0) == 0 || number(0) > number(1)) value.reject("I/N, with I from 1 to N");
  queries.part = number(0);
  queries.parts = number(1);
}

std::vector<int> parse_gpu_map(const Value& value) {
  std::vector<int> map;
  for (const std::string_view word : split(value.text, ", "))
    map.push_back(Value{value.flag, std::string(word)}.number<int>());
  return map;
}

}  // namespace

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
  return {
      "Running (the result is the same with any of these)",
      {{"server", "ADDRESS",
        "have 'shardblast serve' do the search; by default SHARDBLAST_SERVER, where it can",
        text_into(request.server)},
       {"device", "auto|gpu|cpu", "where each rank scans its shard", take_device, "auto"},
       {"merge", "auto|nccl|mpi", "how ranks find their best hits", take_merge, "auto"},
       {"num_threads", "N", "for each rank; by default the cores that it may use",
        number_into(run.num_threads)},
       {"batch_letters", "N", "query letters in each batch; by default set from the shard's size",
        number_into(run.batch_letters)},
       {"overlap", "true|false", "align a batch while the next is scanned; by default on GPUs",
        boolean_into(run.overlap)},
       {"gpu_memory", "SIZE",
        "for each rank, such as 8G; a larger shard is streamed; by default what is free",
        [&](const Value& value) { run.gpu_memory = value.size(); }},
       {"host_memory", "SIZE", "for each rank; by default its share of what the job may use",
        [&](const Value& value) { run.host_memory = value.size(); }},
       {"query_groups", "G", "groups of ranks that each hold the whole database and share out the queries",
        number_into(run.query_groups), "1"},
       {"gpu_map", "LIST", "the GPU of each rank on a host, such as 3,2,1,0",
        [&](const Value& value) { run.gpu_map = parse_gpu_map(value); }},
       {"stage_dir", "DIR", "local disk for a copy of a streamed shard", text_into(run.stage_dir)},
       {"checkpoint", "DIR", "keep finished batches here, and go on from them",
        text_into(request.checkpoint)},
       {"query_part", "I/N",
        "search the I-th of N parts of the queries; the parts' results concatenate to the whole",
        [&](const Value& value) { parse_part(value, request.queries); }},
       {"progress", "SECONDS", "between lines of progress in a log; 0 for none, and no bar on a terminal",
        number_into(request.progress_seconds, 0.0), "30"},
       {"filter_kernel", "FORM", "auto, wgmma (Hopper), mma (Ampere and later) or shared (any GPU)",
        text_into(run.filter_kernel), "auto"},
       {"score_kernel", "FORM", "auto, dpx, half2 or int32", text_into(run.score_kernel), "auto"}}};
}

}  // namespace shardblast::cli
