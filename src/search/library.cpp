#include "search/small_search.hpp"
#include "settings/program.hpp"
#include "shardblast/shardblast.hpp"

namespace shardblast {

std::string_view version() { return SHARDBLAST_VERSION; }

void search(const std::filesystem::path& queries, const std::filesystem::path& database,
            const SearchOptions& options, const RunOptions& run,
            const std::function<void(const QueryResult&)>& on_result) {
  RunOptions once = run;
  once.only_search = expect_search({queries}, options);
  Searcher({database, traits_of(options.program).subjects}, once).search({queries}, options, on_result);
}

}  // namespace shardblast
