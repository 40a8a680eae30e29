#include "cli/run_report.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "shardblast/shardblast.hpp"

namespace shardblast {
namespace {

using Json = nlohmann::ordered_json;

double rate(std::uint64_t cells, double seconds) {
  return seconds > 0 ? static_cast<double>(cells) / seconds : 0;
}

Json describe(const RankRecord& rank, std::size_t number) {
  const StepSeconds& seconds = rank.seconds;
  const StepCounts& survivors = rank.survivors;
  return {{"rank", number},
          {"host", rank.host},
          {"device", rank.device},
          {"threads", rank.threads},
          {"slabs", rank.slabs},
          {"resident", rank.resident},
          {"letters", rank.letters},
          {"seconds",
           {{"start", seconds.start},
            {"read_queries", seconds.read_queries},
            {"load", seconds.load},
            {"filter", seconds.filter},
            {"score", seconds.score},
            {"first_merge", seconds.first_merge},
            {"align", seconds.align},
            {"second_merge", seconds.second_merge},
            {"write", seconds.write}}},
          {"pairs", survivors.pairs},
          {"survivors",
           {{"filter", survivors.filter},
            {"score", survivors.score},
            {"first_merge", survivors.first_merge},
            {"align", survivors.align},
            {"second_merge", survivors.second_merge}}},
          {"cells", {{"filter", rank.filter_cells}, {"score", rank.score_cells}}},
          {"cells_per_second",
           {{"filter", rate(rank.filter_cells, seconds.filter)},
            {"score", rate(rank.score_cells, seconds.score)}}},
          {"merge_bytes", rank.merge_bytes},
          {"sent_bytes", rank.sent_bytes},
          {"loaded_bytes", rank.loaded_bytes},
          {"peak_host_bytes", rank.peak_host_bytes},
          {"peak_gpu_bytes", rank.peak_gpu_bytes}};
}

}  // namespace

std::string format_run_report(const RunReport& report) {
  const DatabaseFacts& database = report.database;
  const RunRecord& run = report.run;
  Json ranks = Json::array();
  for (const RankRecord& rank : run.ranks) ranks.push_back(describe(rank, ranks.size()));
  const Json json{
      {"program", report.program},
      {"version", version()},
      {"options", report.options},
      {"database",
       {{"title", database.title},
        {"checksum", fmt::format("{:016x}", database.checksum)},
        {"sequences", database.sequences},
        {"letters", database.letters},
        {"chunks", database.chunks}}},
      {"queries", {{"sequences", run.queries}, {"letters", run.query_letters}, {"batches", run.batches}}},
      {"merge", run.merge},
      {"stopped", run.stopped},
      {"seconds", report.seconds},
      {"cells_per_second", static_cast<double>(run.query_letters) * rate(database.letters, report.seconds)},
      {"ranks", ranks}};
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

}  // namespace shardblast
