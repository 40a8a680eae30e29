#include "database/blast/volume.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include "database/blast/bytes.hpp"
#include "database/blast/deflines.hpp"
#include "database/blast/lookups.hpp"
#include "database/blast/mask_column.hpp"
#include "database/blast/sequences.hpp"
#include "sequence/sequence_reader.hpp"
#include "support/checksum.hpp"

namespace shardblast::blast {
namespace {

using Ordinals = std::span<const std::uint64_t>;

std::uint64_t end_of(const LetterRun& run) { return run.first_letter + run.length; }

/// Both are in order. The covers take the place of what they cover.
std::vector<LetterRun> covered(const std::vector<LetterRun>& runs, const std::vector<LetterRun>& covers) {
  std::vector<LetterRun> all = covers;
  for (auto cover = covers.begin(); const LetterRun& run : runs) {
    for (std::uint64_t at = run.first_letter; at < end_of(run);) {
      while (cover != covers.end() && end_of(*cover) <= at) ++cover;
      const std::uint64_t end =
          cover == covers.end() ? end_of(run) : std::clamp(cover->first_letter, at, end_of(run));
      if (end > at) all.push_back({at, end - at, run.code});
      at = end > at ? end : end_of(*cover);
    }
  }
  std::ranges::sort(all, {}, &LetterRun::first_letter);
  return all;
}

class BlastVolume final : public Volume {
 public:
  BlastVolume(const Name& name, std::uint32_t membership_bit, const std::optional<SubjectMask>& mask)
      : name_(name),
        membership_bit_(membership_bit),
        offsets_(name),
        index_{.molecule = name.molecule,
               .title = offsets_.header().title,
               .created = created_of(offsets_.header().date),
               .longest = offsets_.header().longest,
               .blast_version = offsets_.header().version},
        sequences_(name, offsets_, index_),
        headers_(name.file("hr")),
        lookups_(name, offsets_.header()) {
    if (index_.records() > 0) {
      if (offsets_.offsets(Offsets::kHeaders, index_.records(), 1).front() > headers_.size())
        fail_damaged(headers_.name(), "it is shorter than its index says");
      if (mask) choose_mask(*mask);
      describe_chunks();
      if (name.molecule == Molecule::kProtein && index_.longest > kLongestProtein)
        fail(Fault::kDatabase, "{} is damaged, or has a protein over the limit of {} letters",
             offsets_.file().name(), kLongestProtein);
    }
  }

  [[nodiscard]] const Index& index() const override { return index_; }

  [[nodiscard]] std::vector<std::filesystem::path> files() const override {
    std::vector<std::filesystem::path> own = name_.files();
    if (lookups_.shared().path != name_.path && offsets_.header().volume == 0)
      std::ranges::copy(lookups_.shared().files(), std::back_inserter(own));
    return own;
  }

  [[nodiscard]] std::vector<MaskAlgorithm> mask_algorithms() const override {
    const auto column = MaskColumn::open(name_, index_.records());
    return column ? column->algorithms() : std::vector<MaskAlgorithm>();
  }

  void read_bounds(std::size_t chunk, std::uint64_t first_record,
                   std::span<std::uint64_t> bounds) const override {
    sequences_.read_bounds(chunk, first_record, bounds);
  }

  void read_spans(std::size_t chunk, Ordinals records, std::span<RecordSpan> spans) const override {
    sequences_.read_spans(chunk, records, spans);
  }

  void read_descriptions(std::size_t chunk, Ordinals records, DescriptionParts parts,
                         std::span<Description> descriptions) const override {
    const Chunk& entry = index_.chunks.at(chunk);
    const bool needs_title = parts == DescriptionParts::kTitle || parts == DescriptionParts::kAll;
    if (!needs_title && (entry.features & kHasTaxa) == 0) return;
    if (parts == DescriptionParts::kAnyTaxa && membership_bit_ == 0 &&
        lookups_.read_taxa(entry.first_record, records, descriptions))
      return;
    headers_.read_each(
        offsets_.ranges(Offsets::kHeaders, entry.first_record, records),
        [&](std::size_t at, std::string_view bytes) {
          descriptions[at] =
              read_deflines(bytes, headers_.name(), name_.molecule, membership_bit_).description;
        });
  }

  [[nodiscard]] KeySet::Found find(std::size_t chunk, const KeySet& keys) const override {
    const Chunk& entry = index_.chunks.at(chunk);
    if ((entry.features & kParsedSeqIds) == 0) return std::nullopt;
    const KeySet::Found& all = keys.once_for(offsets_.file().name(), [&] { return lookups_.find(keys); });
    if (!all) return std::nullopt;
    std::vector<std::uint64_t> own(std::ranges::lower_bound(*all, entry.first_record),
                                   std::ranges::lower_bound(*all, entry.first_record + entry.records));
    for (std::uint64_t& record : own) record -= entry.first_record;
    return own;
  }

  void read_letters(std::size_t chunk, std::uint64_t first, std::span<Letter> letters) const override {
    sequences_.read_letters(chunk, first, letters);
    for (const LetterRun& run : hard_masks(chunk, {first, letters.size()}))
      std::ranges::fill(letters.subspan(run.first_letter - first, run.length), run.code);
  }

  void read_bases(std::size_t chunk, RecordSpan span, std::span<std::uint8_t> packed,
                  std::uint64_t to) const override {
    sequences_.read_bases(chunk, span, packed, to);
  }

  [[nodiscard]] std::vector<LetterRun> runs(std::size_t chunk, RunKind kind, RecordSpan span) const override {
    // Unlike a -subject file's, these let no word start at their last letter, so they get one more.
    if (kind == RunKind::kMasks) return masks(chunk, span, effect_ == MaskEffect::kShown ? 0 : 1, 0);
    if (name_.molecule == Molecule::kProtein) return {};
    return effect_ == MaskEffect::kHard
               ? covered(sequences_.ambiguities(chunk, span), hard_masks(chunk, span))
               : sequences_.ambiguities(chunk, span);
  }

  void prepare(std::size_t chunk) const override {
    std::uint64_t first = 0;
    sequences_.read_bounds(chunk, 0, {&first, 1});
  }

  /// There are no checksums, so this finds only what cannot be read.
  void verify(std::size_t chunk) const override {
    constexpr std::uint64_t kAtOnce = 1 << 12;
    const Chunk& entry = index_.chunks.at(chunk);
    for (std::uint64_t done = 0; done < entry.records; done += kAtOnce) {
      std::vector<std::uint64_t> records(std::min(kAtOnce, entry.records - done));
      std::iota(records.begin(), records.end(), done);
      std::vector<Description> descriptions(records.size());
      read_descriptions(chunk, records, DescriptionParts::kAll, descriptions);
    }
    std::vector<Letter> letters;
    for (std::uint64_t done = 0; done < entry.letters; done += letters.size()) {
      letters.resize(std::min<std::uint64_t>(1 << 24, entry.letters - done));
      read_letters(chunk, done, letters);
    }
  }

 private:
  void choose_mask(const SubjectMask& mask) {
    auto column = MaskColumn::open(name_, index_.records());
    if (!column) return;
    const auto algorithm = std::ranges::find_if(
        column->algorithms(), [&](const MaskAlgorithm& each) { return each.is_called(mask.algorithm); });
    if (algorithm == column->algorithms().end()) return;
    mask_id_ = algorithm->id;
    effect_ = mask.effect;
    masks_ = std::move(column);
  }

  /// The files have no checksums, so their starts and sizes stand for them.
  void describe_chunks() {
    const std::uint64_t first = 0;
    const ByteRange header = offsets_.ranges(Offsets::kHeaders, 0, {&first, 1}).front();
    const bool has_own_ids =
        read_deflines(headers_.read(header), headers_.name(), name_.molecule, 0).has_own_ids;
    const std::uint64_t features = (has_own_ids ? kParsedSeqIds : 0) |
                                   (lookups_.may_have_taxa() ? kHasTaxa : 0) | (masks_ ? kHasMasks : 0);
    std::string sample;
    for (const HeldFile* file : {&offsets_.file(), &sequences_.file(), &std::as_const(headers_)})
      sample +=
          fmt::format("{} {}", file->size(), file->read({0, std::min<std::uint64_t>(file->size(), 1 << 16)}));
    for (const std::uint64_t sum = checksum(std::as_bytes(std::span(sample))); Chunk& chunk : index_.chunks) {
      chunk.checksum = sum;
      chunk.features = features;
    }
  }

  [[nodiscard]] std::vector<LetterRun> hard_masks(std::size_t chunk, RecordSpan span) const {
    if (effect_ != MaskEffect::kHard) return {};
    return masks(chunk, span, 0, name_.molecule == Molecule::kProtein ? residue('X') : kAnyBase);
  }

  /// Each is longer by `more`, within its record.
  [[nodiscard]] std::vector<LetterRun> masks(std::size_t chunk, RecordSpan span, std::uint64_t more,
                                             Letter code) const {
    if (!masks_) return {};
    std::vector<RecordSpan> records;
    std::uint64_t end_record = 0;
    sequences_.for_each_record(chunk, span, [&](std::uint64_t record, RecordSpan letters) {
      records.push_back(letters);
      end_record = record + 1;
    });
    std::vector<LetterRun> found;
    const std::uint64_t first_record = index_.chunks[chunk].first_record + end_record - records.size();
    for (auto record = records.begin();
         std::vector<Interval>& intervals : masks_->read(first_record, records.size(), mask_id_)) {
      std::ranges::sort(intervals, {}, &Interval::begin);
      for (const Interval& interval : intervals) {
        const std::uint64_t begin = std::max({record->first_letter + interval.begin, span.first_letter,
                                              found.empty() ? 0 : end_of(found.back())});
        const std::uint64_t end =
            std::min(record->first_letter + std::min(interval.end + more, record->length),
                     span.first_letter + span.length);
        if (begin < end) found.push_back({begin, end - begin, code});
      }
      ++record;
    }
    return found;
  }

  Name name_;
  std::uint32_t membership_bit_;
  IndexFile offsets_;
  Index index_;
  Sequences sequences_;
  HeldFile headers_;
  Lookups lookups_;
  std::unique_ptr<MaskColumn> masks_;
  std::uint32_t mask_id_ = 0;
  MaskEffect effect_ = MaskEffect::kSoft;
};

}  // namespace

std::unique_ptr<Volume> open_volume(const Name& name, std::uint32_t membership_bit,
                                    const std::optional<SubjectMask>& mask) {
  return std::make_unique<BlastVolume>(name, membership_bit, mask);
}

}  // namespace shardblast::blast
