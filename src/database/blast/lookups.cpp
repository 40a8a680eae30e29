#include "database/blast/lookups.hpp"

#include <algorithm>

#include "database/blast/bytes.hpp"
#include "database/blast/isam.hpp"
#include "database/blast/lmdb_file.hpp"
#include "database/names/seq_id.hpp"
#include "support/sort_unique.hpp"
#include "support/text.hpp"

namespace shardblast::blast {
namespace {

using enum LmdbFile::Table;

std::uint32_t number_in(std::string_view value, const Name& name) {
  if (value.size() != sizeof(std::uint32_t))
    fail_damaged(name.file("db").string(), "a number has the wrong size");
  return little_endian<std::uint32_t>(value);
}

/// The forms in which version 4 may list a key.
std::vector<std::string> isam_forms(std::string_view key) {
  const std::string lower = lower_case(key);
  std::vector forms{lower, std::string(without_version(lower)), "lcl|" + lower,
                    lower.substr(lower.rfind('|') + 1)};
  if (const std::size_t colon = lower.find(':'); colon != std::string::npos)
    forms.push_back(fmt::format("gnl|{}|{}", lower.substr(0, colon), lower.substr(colon + 1)));
  if (const std::size_t joint = lower.rfind('_'); joint != std::string::npos && joint >= 2) {
    forms.push_back(lower.substr(0, joint));  // a structure
    forms.push_back(
        fmt::format("pat|{}|{}|{}", lower.substr(0, 2), lower.substr(2, joint - 2), lower.substr(joint + 1)));
  }
  sort_unique(forms);
  return forms;
}

}  // namespace

Lookups::Lookups(const Name& volume, const IndexHeader& header)
    : volume_(volume),
      header_(header),
      shared_{volume.path.parent_path() / std::filesystem::path(header.lookup_file).stem(), volume.molecule} {
  if (header.lookup_file.empty()) shared_ = volume;
}

bool Lookups::may_have_taxa() const {
  if (header_.version < 5 || shared_.path != volume_.path || !shared_.has("to") || !shared_.has("ot"))
    return true;
  // Without taxa, one list has all records, under 0.
  const HeldFile records(shared_.file("to"));
  const HeldFile taxa(shared_.file("ot"));
  return records.size() != 4 + 4 * header_.records || taxa.size() != 8 + 12 * header_.records ||
         big_endian(taxa.read({taxa.size() - 4, taxa.size()})) != 0;
}

std::optional<std::uint64_t> Lookups::first_shared_record() const {
  return first_shared_record_.get([&]() -> std::optional<std::uint64_t> {
    constexpr std::uint32_t kMostVolumes = 100'000;
    if (header_.version < 5 || header_.volume >= kMostVolumes || !shared_.has("db")) return std::nullopt;
    std::vector<std::string> numbers(header_.volume + 1);
    for (std::uint32_t at = 0; at <= header_.volume; ++at) append_little_endian(numbers[at], at);
    LmdbFile tables(shared_.file("db"));
    const std::vector<std::string> sizes = tables.values(kVolumeSizes, numbers);
    if (tables.values(kVolumeNames, {numbers.back()}) != std::vector{volume_.path.filename().string()} ||
        sizes.size() != numbers.size() || number_in(sizes.back(), shared_) != header_.records)
      return std::nullopt;
    std::uint64_t first = 0;
    for (const std::string& size : std::span(sizes).first(header_.volume)) first += number_in(size, shared_);
    return first;
  });
}

KeySet::Found Lookups::find_in_tables(const KeySet& keys) const {
  const std::optional<std::uint64_t> first = first_shared_record();
  if (!first) return std::nullopt;
  const KeySet::Found& shared = keys.once_for(shared_.file("db"), [&] {
    constexpr std::size_t kAtOnce = 4096;
    LmdbFile tables(shared_.file("db"));
    std::vector<std::uint64_t> records;
    for (std::size_t done = 0; done < keys.all().size(); done += kAtOnce) {
      std::vector<std::string> forms;
      for (const std::string_view key :
           keys.all().subspan(done, std::min(kAtOnce, keys.all().size() - done))) {
        forms.emplace_back(key);
        if (std::string upper = upper_case(key); upper != key) forms.push_back(std::move(upper));
        // An accession is stored in the case that its FASTA file had.
        if (std::string lower = lower_case(key); lower != key) forms.push_back(std::move(lower));
      }
      for (const std::string& value : tables.values(kIds, forms))
        records.push_back(number_in(value, shared_));
    }
    return records;
  });
  std::vector<std::uint64_t> own;
  for (const std::uint64_t record : shared.value()) {
    if (record >= *first && record - *first < header_.records) own.push_back(record - *first);
  }
  return own;
}

KeySet::Found Lookups::find(const KeySet& keys) const {
  // A search in a sorted file takes as long as reading so many headers.
  constexpr std::uint64_t kHeadersPerSearch = 100;
  const bool are_few = keys.all().size() * kHeadersPerSearch <= header_.records;
  KeySet::Found found;
  if (header_.version == 5) {
    found = find_in_tables(keys);
  } else if (are_few && volume_.has("sd")) {
    const HeldFile lines(volume_.file("sd"));
    found.emplace();
    for (const std::string_view key : keys.all()) {
      for (const std::string& form : isam_forms(key)) find_in_lines(lines, form, *found);
    }
  }
  std::vector<std::uint64_t> gis;
  for (const std::string_view key : keys.all()) {
    if (const auto gi = to_number<std::uint64_t>(key)) gis.push_back(*gi);
  }
  if (!found || gis.empty()) return found;
  if (gis.size() * kHeadersPerSearch > header_.records) return std::nullopt;
  if (volume_.has("nd")) find_numbers(volume_.file("ni"), volume_.file("nd"), gis, *found);
  return found;
}

bool Lookups::read_taxa(std::uint64_t first, std::span<const std::uint64_t> records,
                        std::span<Description> descriptions) const {
  const std::optional<std::uint64_t> before = shared_.has("ot") ? first_shared_record() : std::nullopt;
  if (!before) return false;
  // Their count, where each one's taxa end, and the taxa.
  const HeldFile file(shared_.file("ot"));
  const auto count = little_endian<std::uint64_t>(file.read({0, 8}));
  if (count < *before + header_.records || count > file.size() / 8)
    fail_damaged(file.name(), "it has other records than its volumes");
  std::vector<ByteRange> places;
  for (const std::uint64_t record : records)
    places.push_back({8 * (*before + first + record), 8 * (*before + first + record + 2)});
  std::vector<ByteRange> ranges(places.size());
  file.read_each(places, [&](std::size_t at, std::string_view bytes) {
    const auto begin = places[at].begin == 0 ? 0 : little_endian<std::uint64_t>(bytes);
    ranges[at] = {8 + 8 * count + 4 * begin,
                  8 + 8 * count + 4 * little_endian<std::uint64_t>(bytes.substr(8))};
  });
  file.read_each(ranges, [&](std::size_t at, std::string_view bytes) {
    for (; !bytes.empty(); bytes.remove_prefix(4))
      descriptions[at].taxa.push_back(little_endian<TaxonId>(bytes));
  });
  return true;
}

}  // namespace shardblast::blast
