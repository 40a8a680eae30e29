#include "database/hdf5/volume.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

#include "database/blast/staleness.hpp"
#include "database/hdf5/key_index.hpp"
#include "database/hdf5/stored_bases.hpp"

namespace shardblast {
namespace {

namespace fs = std::filesystem;
using enum ChunkArray;
using Ordinals = std::span<const std::uint64_t>;

class Hdf5Volume final : public Volume {
 public:
  explicit Hdf5Volume(StoredName name)
      : name_(std::move(name)),
        index_(read_index(name_)),
        arrays_(name_, index_),
        bases_(index_, arrays_),
        masks_(arrays_, kMasks, index_.chunks.size()) {}

  [[nodiscard]] const StoredIndex& index() const override { return index_; }
  [[nodiscard]] std::vector<fs::path> files() const override { return stored_files(name_, index_); }

  void read_bounds(std::size_t chunk, std::uint64_t first_record,
                   std::span<std::uint64_t> bounds) const override {
    arrays_.read(chunk, kRecordBounds, first_record * sizeof(std::uint64_t), std::as_writable_bytes(bounds));
  }

  void read_spans(std::size_t chunk, Ordinals records, std::span<RecordSpan> spans) const override {
    std::ranges::transform(ranges_of(chunk, kRecordBounds, records, 1), spans.begin(),
                           [](ByteRange range) { return RecordSpan{range.begin, range.end - range.begin}; });
  }

  void read_descriptions(std::size_t chunk, Ordinals records, DescriptionParts parts,
                         std::span<Description> descriptions) const override {
    const auto read = [&]<class List>(ChunkArray values, ChunkArray bounds, List Description::* member) {
      constexpr std::size_t kWidth = sizeof(typename List::value_type);
      arrays_.read_each(chunk, values, ranges_of(chunk, bounds, records, kWidth),
                        [&](std::size_t at, std::span<const std::byte> bytes) {
                          List& list = descriptions[at].*member;
                          list.resize(bytes.size() / kWidth);
                          if (!bytes.empty()) std::memcpy(list.data(), bytes.data(), bytes.size());
                        });
    };
    if (parts == DescriptionParts::kTitle || parts == DescriptionParts::kAll)
      read(kTitles, kTitleBounds, &Description::title);
    if (parts == DescriptionParts::kTitle) return;
    if (has(chunk, kHasTaxa)) read(kTaxa, kTaxonBounds, &Description::taxa);
    if (has(chunk, kHasLeafTaxa)) read(kLeaves, kLeafBounds, &Description::leaves);
  }

  [[nodiscard]] KeySet::Found find(std::size_t chunk, const KeySet& keys) const override {
    if (!has(chunk, kHasKeys)) return std::nullopt;
    return find_in_key_index(arrays_, chunk, index_.chunks[chunk].records, keys);
  }

  void read_letters(std::size_t chunk, std::uint64_t first, std::span<Letter> letters) const override {
    if (holds_dna()) return bases_.read_letters(chunk, first, letters);
    arrays_.read(chunk, kLetters, first, std::as_writable_bytes(letters));
  }

  void read_bases(std::size_t chunk, RecordSpan span, std::span<std::uint8_t> packed,
                  std::uint64_t to) const override {
    bases_.read_bases(chunk, span, packed, to);
  }

  [[nodiscard]] std::vector<LetterRun> runs(std::size_t chunk, RunKind kind, RecordSpan span) const override {
    std::vector<LetterRun> found;
    const auto add = [&](const LetterRun& run) { found.push_back(run); };
    if (kind == RunKind::kMasks && has(chunk, kHasMasks)) masks_.for_each_run(chunk, span, add);
    if (kind == RunKind::kAmbiguities && holds_dna()) bases_.ambiguities().for_each_run(chunk, span, add);
    return found;
  }

  void prepare(std::size_t chunk) const override {
    static_cast<void>(arrays_.bytes(chunk, kLetters));
    if (holds_dna()) bases_.prepare(chunk);
  }

  void verify(std::size_t chunk) const override { arrays_.verify(chunk); }

 private:
  [[nodiscard]] bool holds_dna() const { return index_.molecule == Molecule::kNucleotide; }
  [[nodiscard]] bool has(std::size_t chunk, std::uint64_t feature) const {
    return (index_.chunks[chunk].features & feature) != 0;
  }

  /// Each record's bound and the next, times `width`.
  [[nodiscard]] std::vector<ByteRange> ranges_of(std::size_t chunk, ChunkArray bounds, Ordinals records,
                                                 std::size_t width) const {
    std::vector<ByteRange> places;
    places.reserve(records.size());
    for (const std::uint64_t record : records)
      places.push_back({record * sizeof(std::uint64_t), (record + 2) * sizeof(std::uint64_t)});
    std::vector<ByteRange> ranges(records.size());
    arrays_.read_each(chunk, bounds, places, [&](std::size_t at, std::span<const std::byte> bytes) {
      std::memcpy(&ranges[at], bytes.data(), sizeof(ByteRange));
      ranges[at] = {ranges[at].begin * width, ranges[at].end * width};
    });
    return ranges;
  }

  StoredName name_;
  StoredIndex index_;
  ChunkArrays arrays_;
  StoredBases bases_;
  RunTable masks_;
};

}  // namespace

std::unique_ptr<Volume> open_hdf5_volume(const StoredName& name, const Notify& notify) {
  auto volume = std::make_unique<Hdf5Volume>(name);
  blast::check_source(name.name, volume->index().source_stamps, notify);
  return volume;
}

}  // namespace shardblast
