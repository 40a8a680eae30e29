#include "profile/saved_pssms.hpp"

#include <fmt/format.h>

#include <utility>

namespace shardblast {
namespace {

namespace fs = std::filesystem;

bool is_stream(const fs::path& path) {
  std::error_code error;
  return is_standard_output(path) || fs::is_other(path, error);
}

}  // namespace

SavedPssms::SavedPssms(const ProfileOptions& options, const ProfileScorer& scorer, GapCosts gaps)
    : options_(options), scorer_(scorer), gaps_(gaps) {
  for (const auto& path : {options.out_pssm, options.out_ascii_pssm}) {
    if (path) Output::check(*path);
  }
}

void SavedPssms::offer(const Pssm& pssm, std::uint64_t ordinal, std::uint32_t round,
                       const ProfileConstants& search) {
  if (!are_wanted()) return;
  const std::scoped_lock lock(mutex_);
  const std::uint32_t number = round + (options_.queries == QueryKind::kSequences ? 0 : 1);
  Entry& entry = entries_[options_.save_each_pssm ? fmt::format(".{}", number) : ""];
  if (ordinal >= entry.origin.ordinal)
    entry = {pssm, {ordinal, gaps_, options_.pseudocount, search, round == 0}};
}

void SavedPssms::write(bool is_final) {
  for (auto& [ending, entry] : entries_) {
    for (const auto& [stem, format] :
         {std::pair(options_.out_pssm, &write_pssm), {options_.out_ascii_pssm, &write_ascii_pssm}}) {
      if (!stem) continue;
      const bool streams = is_stream(*stem);
      if (streams ? !is_final : !entry.is_new) continue;
      const fs::path path = streams ? *stem : fs::path(stem->string() + ending);
      if (path != *stem) options_.before_writing(path);
      Output out(path);
      format(out, entry.pssm, entry.origin, scorer_);
      out.finish();
    }
    entry.is_new = false;
  }
}

}  // namespace shardblast
