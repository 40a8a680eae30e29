#include "search/engine.hpp"

#include <algorithm>

#include "support/fail.hpp"

namespace shardblast {

std::uint64_t BatchLimits::next_letters(std::uint64_t done, std::uint64_t left,
                                        bool shard_is_resident) const {
  const bool would_leave_a_scrap = left < least_letters * 3 / 2;
  std::uint64_t letters = would_leave_a_scrap ? left : left / 2;
  if (shard_is_resident && !would_leave_a_scrap) letters = std::min(letters, least_letters + 2 * done);
  return std::clamp(letters, least_letters, most_letters);
}

std::vector<std::uint64_t> ordinals_of(std::span<const AlignTask> tasks) {
  std::vector<std::uint64_t> ordinals;
  for (const AlignTask& task : tasks) {
    for (const Candidate& candidate : task.candidates) ordinals.push_back(candidate.ordinal());
  }
  return ordinals;
}

void require_suitable(const Settings& settings, const Database& database) {
  const ProgramTraits& program = settings.traits();
  const Molecule molecule = database.index().molecule;
  if (molecule != program.subjects) {
    const auto* const suitable = std::ranges::find_if(kPrograms, [&](const ProgramTraits& other) {
      return other.queries == program.queries && other.subjects == molecule;
    });
    fail(Fault::kDatabase, "{} cannot search a {} database; use {}", program.name,
         molecule == Molecule::kProtein ? "protein" : "nucleotide", suitable->name);
  }
}

std::unique_ptr<Engine> make_engine(const Settings& settings, const Database& database,
                                    const Selection& selection, const Shard& shard,
                                    const MemoryPlan& memory) {
  // Only the translated searches have the statistics of HSPs without gaps.
  if (settings.program == Program::kBlastp && !settings.ungapped)
    return make_protein_engine(settings, database, selection, shard, memory);
  if (settings.program == Program::kBlastn) return make_nucleotide_engine(settings, database, selection);
  return make_translated_engine(settings, database, selection, shard, memory);
}

void ScanContext::for_each_slab(const std::function<void(const LoadedSlab&)>& visit) const {
  double visited = 0;
  record.seconds.load += shard.for_each_slab(backend, [&](const LoadedSlab& slab) {
    visit(slab);
    after_slab(++visited / static_cast<double>(shard.slabs()));
  });
}

}  // namespace shardblast
