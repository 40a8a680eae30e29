// How a Database is put together from what the Finder has found.
#include <fmt/ranges.h>
#include <tbb/parallel_for.h>

#include <algorithm>
#include <chrono>
#include <map>
#include <numeric>
#include <thread>

#include "database/blast/volume.hpp"
#include "database/database.hpp"
#include "database/hdf5/volume.hpp"
#include "support/fail.hpp"

namespace shardblast {
namespace {

using Volumes = std::vector<std::unique_ptr<Volume>>;
using Stated = std::optional<std::uint64_t> blast::Alias::*;

/// Only if each way to the volume has the same one.
std::uint32_t membership_bit_of(const FoundVolume& volume) {
  std::optional<std::uint64_t> common;
  for (const auto& way : volume.ways) {
    std::uint64_t bit = 0;
    for (const auto& alias : way) bit = alias->memb_bit.value_or(bit);
    common = common.value_or(bit) == bit ? bit : 0;
  }
  return static_cast<std::uint32_t>(common.value_or(0));
}

// NOLINTBEGIN(misc-no-recursion): the Finder bounds the depth
std::string title_of(std::span<const NameTree> names, const Volumes& volumes) {
  std::vector<std::string> titles;
  for (const NameTree& name : names) {
    if (!name.alias) titles.push_back(volumes[name.volume]->index().title);
    if (name.alias) titles.push_back(name.alias->title.value_or(title_of(name.listed, volumes)));
  }
  return fmt::to_string(fmt::join(titles, "; "));
}

/// Nothing if an alias restricts its volumes, and does not state what is left.
std::optional<std::uint64_t> total_of(std::span<const NameTree> names, Stated stated,
                                      const std::function<std::uint64_t(std::size_t volume)>& of_volume) {
  std::uint64_t sum = 0;
  for (const NameTree& name : names) {
    std::optional<std::uint64_t> own = name.alias ? *name.alias.*stated : of_volume(name.volume);
    if (!own && !name.alias->restricts()) own = total_of(name.listed, stated, of_volume);
    if (!own) return std::nullopt;
    sum += *own;
  }
  return sum;
}
// NOLINTEND(misc-no-recursion)

std::optional<Totals> totals_of(std::span<const NameTree> names, const Volumes& volumes) {
  const auto total = [&](Stated stated, std::uint64_t (Index::*count)() const) {
    std::vector<bool> is_counted(volumes.size());
    return total_of(names, stated, [&](std::size_t at) -> std::uint64_t {
      if (is_counted[at]) return 0;
      is_counted[at] = true;
      return (volumes[at]->index().*count)();
    });
  };
  const auto records = total(&blast::Alias::nseq, &Index::records);
  const auto letters = total(&blast::Alias::length, &Index::letters);
  return records > 0 && letters > 0 ? std::optional(Totals{records.value_or(0), letters.value_or(0)})
                                    : std::nullopt;
}

}  // namespace

/// A rebuild may replace the files meanwhile, and those of BLAST+'s format are missing for a moment.
Database::Database(const std::filesystem::path& names, std::optional<Molecule> wanted, const Notify& notify,
                   const OpenOptions& options) {
  constexpr int kMostWaits = 100;
  for (int waits = 0;;) {
    Finder finder(options.formats);
    try {
      open(finder.find(names.string(), wanted), notify, options);
      if (!finder.is_outdated()) break;
    } catch (const Error&) {
      // One more try follows in any case, as the build may have just ended.
      if (!finder.is_outdated()) {
        ++waits;
        if (waits == kMostWaits || (waits > 1 && !finder.saw_a_build())) throw;
      }
      if (finder.saw_a_build()) std::this_thread::sleep_for(std::chrono::milliseconds(20));
    }
  }
  if (index_.records() == 0) fail(Fault::kDatabase, "{} is empty: it holds no sequences", names.string());
  if (options.mask) require_mask(*options.mask);
}

void Database::require_mask(const SubjectMask& mask) const {
  std::vector<std::string> known;
  for (const MaskAlgorithm& algorithm : mask_algorithms()) {
    if (algorithm.is_called(mask.algorithm)) return;
    known.push_back(fmt::format("{} ({})", algorithm.id, algorithm.name));
  }
  fail(Fault::kInput, "{} has no masks called '{}'; {}{}", given_names_.front().string(), mask.algorithm,
       known.empty() ? "makeblastdb's -mask_data adds them" : "it has ", fmt::join(known, ", "));
}

void Database::open(const FoundDatabases& found, const Notify& notify, const OpenOptions& options) {
  origins_.clear();
  volumes_.clear();
  restrictions_.clear();
  names_ = given_names_ = alias_files_ = {};
  Volumes volumes(found.volumes.size());
  std::vector<std::vector<std::string>> warnings(volumes.size());
  const auto open_volume = [&](std::size_t at) {
    const FoundVolume& own = found.volumes[at];
    volumes[at] =
        own.stored
            ? open_hdf5_volume(*own.stored, [&](std::string_view text) { warnings[at].emplace_back(text); })
            : blast::open_volume({own.name, found.molecule}, membership_bit_of(own), options.mask);
  };
  tbb::parallel_for(std::size_t{0}, volumes.size(), open_volume);
  std::ranges::for_each(found.warnings, notify);
  for (const auto& own : warnings) std::ranges::for_each(own, notify);

  index_ = {.molecule = found.molecule, .title = title_of(found.names, volumes)};
  stated_ = totals_of(found.names, volumes);
  const auto none = [](std::size_t) { return 0; };
  for_statistics_ = {total_of(found.names, &blast::Alias::stats_nseq, none).value_or(0),
                     total_of(found.names, &blast::Alias::stats_totlen, none).value_or(0)};
  for (const NameTree& name : found.names) given_names_.push_back(name.name);

  // BLAST+ numbers the records in this order, and ordinals break ties.
  std::vector<std::size_t> order(volumes.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {},
                           [&](std::size_t at) { return found.volumes[at].name.filename().string(); });
  std::map<std::filesystem::path, std::shared_ptr<const AliasLists>> lists;
  for (const std::size_t at : order) {
    std::vector<Restriction::Way> ways;
    for (const auto& aliases : found.volumes[at].ways) {
      ways.emplace_back();
      for (const auto& alias : aliases) {
        const auto [known, is_new] = lists.try_emplace(alias->file);
        if (is_new) std::ranges::copy(alias->files(), std::back_inserter(alias_files_));
        if (is_new && alias->restricts()) known->second = std::make_shared<const AliasLists>(*alias);
        if (known->second) ways.back().push_back(known->second);
      }
    }
    add(found.volumes[at].name, std::move(volumes[at]), Restriction(std::move(ways)));
  }
}

void Database::add(const std::filesystem::path& name, std::unique_ptr<Volume> volume,
                   Restriction restriction) {
  const Index& own = volume->index();
  names_.push_back(name);
  restrictions_.push_back(std::move(restriction));
  has_masks_ = has_masks_ || own.has(kHasMasks);
  index_.created = std::max(index_.created, own.created);
  index_.longest = std::max(index_.longest, own.longest);
  index_.format_version = std::max(index_.format_version, own.format_version);
  index_.blast_version = std::max(index_.blast_version, own.blast_version);
  index_.slack += own.slack;
  const std::uint64_t letters_before = index_.end_letter();
  for (std::size_t chunk = 0; chunk < own.chunks.size(); ++chunk) {
    origins_.push_back({volume.get(), &restrictions_.back(), chunk, letters_before});
    index_.add(own.chunks[chunk]);
  }
  volumes_.push_back(std::move(volume));
}

}  // namespace shardblast
