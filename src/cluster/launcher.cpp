#include "cluster/launcher.hpp"

#include <cstdlib>
#include <string_view>

#include "support/text.hpp"

namespace shardblast {
namespace {

std::string_view variable(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

bool is_set(const char* name) { return !variable(name).empty(); }
std::optional<int> number(const char* name) { return to_number<int>(variable(name)); }

}  // namespace

std::optional<int> launched_ranks() {
  // Other launchers start their daemons as a Slurm step, so Slurm's count comes last.
  if (const auto ranks = number("OMPI_COMM_WORLD_SIZE")) return ranks;
  if (const auto ranks = number("PMI_SIZE")) return ranks;
  if (is_set("PMI_PORT") && is_set("PMI_ID")) return std::nullopt;
  if (is_set("PMIX_NAMESPACE") && !variable("PMIX_NAMESPACE").starts_with("slurm")) return std::nullopt;
  if (const auto tasks = number("SLURM_STEP_NUM_TASKS")) return tasks;
  if (is_set("PMIX_RANK") || is_set("PMI_RANK")) return std::nullopt;
  return 1;
}

bool slurm_gave_gpus() {
  const char* visible = std::getenv("CUDA_VISIBLE_DEVICES");
  if (visible != nullptr && (*visible == '\0' || *visible == '-')) return false;
  return number("SLURM_GPUS_ON_NODE") > 0 || is_set("SLURM_STEP_GPUS") || is_set("SLURM_JOB_GPUS");
}

}  // namespace shardblast
