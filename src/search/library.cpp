#include "search/pipeline.hpp"
#include "shardblast/shardblast.hpp"

namespace shardblast {

std::string_view version() { return SHARDBLAST_VERSION; }

void search(const std::filesystem::path& queries, const std::filesystem::path& database,
            const SearchOptions& options, const RunOptions& run,
            const std::function<void(const QueryResult&)>& on_result) {
  const Settings settings = resolve(options);
  check(run);
  World alone;
  GpuOpening gpu(alone, run);
  const Database opened(database);
  run_search(alone, {{queries}, opened, settings, run, gpu, [&](std::span<const QueryResult> results) {
                       for (const QueryResult& result : results) on_result(result);
                     }});
}

}  // namespace shardblast
