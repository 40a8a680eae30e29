#include "database/blast/sequences.hpp"

#include <algorithm>
#include <list>
#include <mutex>

#include "database/base_packing.hpp"
#include "database/blast/bytes.hpp"
#include "database/blast/codes.hpp"

namespace shardblast::blast {
namespace {

using Layout = Sequences::Layout;

/// At the end of each chunk of DNA, so that the halo of the next one needs nothing of it.
constexpr std::uint64_t kLeastSlack = 4096;
constexpr Letter kNoLetter = 0x80;

constexpr auto kResidueOfCode = [] {
  std::array<Letter, 256> letters{};
  letters.fill(kNoLetter);
  for (Letter letter = 0; letter < kProteinLetters; ++letter) letters[kCodeOfResidue[letter]] = letter;
  letters[0] = residue('X');
  return letters;
}();

/// The layouts that were used last, of all open volumes: those of nr would take gigabytes.
class RecentLayouts {
 public:
  std::shared_ptr<const Layout> find(const Sequences* owner, std::size_t chunk) {
    const std::scoped_lock lock(mutex_);
    const auto found = std::ranges::find_if(
        entries_, [&](const Entry& each) { return each.owner == owner && each.chunk == chunk; });
    if (found == entries_.end()) return nullptr;
    entries_.splice(entries_.begin(), entries_, found);
    return found->layout;
  }

  void add(const Sequences* owner, std::size_t chunk, std::shared_ptr<const Layout> layout) {
    constexpr std::size_t kMostRecords = 1 << 20;
    constexpr std::size_t kMostEntries = 256;
    const std::scoped_lock lock(mutex_);
    entries_.push_front({owner, chunk, std::move(layout)});
    auto end = entries_.begin();
    for (std::size_t records = 0, count = 0;
         end != entries_.end() && (count < 2 || (records < kMostRecords && count < kMostEntries)); ++count)
      records += end++->layout->letters.size();
    entries_.erase(end, entries_.end());
  }

  void forget(const Sequences* owner) {
    const std::scoped_lock lock(mutex_);
    entries_.remove_if([&](const Entry& each) { return each.owner == owner; });
  }

 private:
  struct Entry {
    const Sequences* owner;
    std::size_t chunk;
    std::shared_ptr<const Layout> layout;
  };

  std::mutex mutex_;
  std::list<Entry> entries_;
};

/// Never destroyed, as a caller's static Searcher may outlive it.
RecentLayouts& recent_layouts() {
  static auto* const layouts = new RecentLayouts;
  return *layouts;
}

/// The records that meet a span, and where it is cut to them.
struct Meeting {
  std::size_t first;
  std::size_t end;
  std::uint64_t begin_letter;
  std::uint64_t end_letter;

  Meeting(const Layout& layout, RecordSpan span)
      : begin_letter(std::min(span.first_letter, layout.letters.back())),
        end_letter(std::min(span.first_letter + span.length, layout.letters.back())) {
    first = std::ranges::upper_bound(layout.letters, begin_letter) - layout.letters.begin() - 1;
    end = begin_letter == end_letter
              ? first
              : std::ranges::lower_bound(layout.letters, end_letter) - layout.letters.begin();
  }
};

Letter base_of(std::uint64_t bases) {
  const auto* code = std::ranges::find(kBasesOfCode, bases);
  return code == kBasesOfCode.end() ? kAnyBase : static_cast<Letter>(code - kBasesOfCode.begin());
}

/// From the record's start.
std::vector<LetterRun> read_ambiguities(ByteReader bytes, std::uint64_t length) {
  const std::uint64_t head = bytes.number();
  const bool are_long = (head & kLongAmbiguities) != 0;
  std::vector<LetterRun> runs;
  for (std::uint64_t left = head % kLongAmbiguities / (are_long ? 2 : 1); left > 0; --left) {
    const std::uint64_t word = bytes.number();
    const LetterRun run = are_long ? LetterRun{bytes.number(), (word >> 16 & 0xfff) + 1, base_of(word >> 28)}
                                   : LetterRun{word & 0xffffff, (word >> 24 & 0xf) + 1, base_of(word >> 28)};
    bytes.require(run.first_letter + run.length <= length &&
                      (runs.empty() || runs.back().first_letter + runs.back().length <= run.first_letter),
                  "an ambiguity code is out of place");
    if (run.code >= kPlainBases) runs.push_back(run);
  }
  return runs;
}

}  // namespace

Sequences::Sequences(const Name& name, const IndexFile& offsets, Index& index)
    : is_protein_(name.molecule == Molecule::kProtein),
      offsets_(offsets),
      index_(index),
      file_(name.file("sq")) {
  const IndexHeader& header = offsets.header();
  if (header.records == 0) return;
  const Edge begin{0, offsets.offsets(Offsets::kSequences, 0, 1).front()};
  const Edge end{header.records, offsets.offsets(Offsets::kSequences, header.records, 1).front()};
  if (end.byte > file_.size()) fail_damaged(file_.name(), "it is shorter than its index says");
  const std::uint64_t most_letters = std::clamp<std::uint64_t>(header.letters / 24, 1 << 20, 1 << 27);
  add_chunks(begin, end, is_protein_ ? most_letters : most_letters / 4, index);
  if (header.letters == 0 || header.longest > header.letters ||
      (is_protein_ ? header.letters != index.end_letter() : header.letters > index.end_letter()))
    fail_damaged(offsets.file().name(), "its count of letters is wrong");
  index.slack = index.end_letter() - header.letters;
  remainders_ = std::make_unique<Lazy<std::vector<std::uint8_t>>[]>(index.chunks.size());
}

Sequences::~Sequences() { recent_layouts().forget(this); }

/// Halves by records, which takes one read for each chunk.
// NOLINTNEXTLINE(misc-no-recursion): at most 32 deep
void Sequences::add_chunks(Edge begin, Edge end, std::uint64_t most_bytes, Index& index) const {
  constexpr std::uint64_t kMostRecords = 1 << 19;
  const std::uint64_t records = end.record - begin.record;
  if (end.byte <= begin.byte + (is_protein_ ? records : 0))
    fail_damaged(offsets_.file().name(), "its offsets are out of order");
  const std::uint64_t bytes = end.byte - begin.byte;
  if (records > 1 && (bytes > most_bytes || records > kMostRecords)) {
    const std::uint64_t record = begin.record + records / 2;
    const Edge middle{record, offsets_.offsets(Offsets::kSequences, record, 1).front()};
    add_chunks(begin, middle, most_bytes, index);
    return add_chunks(middle, end, most_bytes, index);
  }
  index.add({.records = records, .letters = is_protein_ ? bytes - records : 4 * bytes + kLeastSlack});
}

std::vector<std::uint8_t> Sequences::read_remainders(const Layout& layout) const {
  std::vector<ByteRange> lasts(layout.ambiguities.size());
  std::ranges::transform(layout.ambiguities, lasts.begin(),
                         [](std::uint64_t end) { return ByteRange{end - 1, end}; });
  std::vector<std::uint8_t> remainders(divide_up<std::size_t>(lasts.size(), 4));
  file_.read_each(lasts, [&](std::size_t at, std::string_view byte) {
    remainders[at / 4] |= (byte.front() & 3) << at % 4 * 2;
  });
  return remainders;
}

Layout Sequences::read_layout(std::size_t chunk) const {
  const Chunk& entry = index_.chunks.at(chunk);
  Layout layout{.letters = std::vector<std::uint64_t>(entry.records + 1),
                .bytes = offsets_.offsets(Offsets::kSequences, entry.first_record, entry.records + 1)};
  if (!is_protein_)
    layout.ambiguities = offsets_.offsets(Offsets::kAmbiguities, entry.first_record, entry.records);
  const auto end_of = [&](std::size_t at) {
    return is_protein_ ? layout.bytes[at + 1] : layout.ambiguities[at];
  };
  for (std::size_t at = 0; at < entry.records; ++at) {
    if (end_of(at) <= layout.bytes[at] || end_of(at) > layout.bytes[at + 1])
      fail_damaged(offsets_.file().name(), "its offsets are out of order");
  }
  const std::uint8_t* remainders =
      is_protein_ ? nullptr : remainders_[chunk].get([&] { return read_remainders(layout); }).data();
  for (std::size_t at = 0; at < entry.records; ++at) {
    const std::uint64_t whole = end_of(at) - layout.bytes[at] - 1;
    const std::uint64_t length = is_protein_ ? whole : 4 * whole + (remainders[at / 4] >> at % 4 * 2 & 3);
    if (length > index_.longest)
      fail_damaged(offsets_.file().name(), "a sequence is longer than its longest");
    layout.letters[at + 1] = layout.letters[at] + length;
  }
  if (layout.letters.back() == 0 || layout.letters.back() > entry.letters)
    fail_damaged(offsets_.file().name(), "its offsets are out of order");
  return layout;
}

std::shared_ptr<const Layout> Sequences::layout_of(std::size_t chunk) const {
  if (auto known = recent_layouts().find(this, chunk)) return known;
  auto layout = std::make_shared<const Layout>(read_layout(chunk));
  recent_layouts().add(this, chunk, layout);
  return layout;
}

bool Sequences::is_slack(std::size_t chunk, RecordSpan span) const {
  return !is_protein_ && span.first_letter + kLeastSlack >= index_.chunks.at(chunk).letters;
}

void Sequences::read_bounds(std::size_t chunk, std::uint64_t first_record,
                            std::span<std::uint64_t> bounds) const {
  const auto layout = layout_of(chunk);
  for (std::size_t at = 0; at < bounds.size(); ++at)
    bounds[at] = index_.chunks[chunk].first_letter + layout->letters.at(first_record + at);
}

void Sequences::read_spans(std::size_t chunk, std::span<const std::uint64_t> records,
                           std::span<RecordSpan> spans) const {
  const auto layout = layout_of(chunk);
  std::ranges::transform(records, spans.begin(), [&](std::uint64_t record) {
    return RecordSpan{index_.chunks[chunk].first_letter + layout->letters[record],
                      layout->letters.at(record + 1) - layout->letters[record]};
  });
}

void Sequences::for_each_record(std::size_t chunk, RecordSpan span,
                                const std::function<void(std::uint64_t, RecordSpan)>& visit) const {
  if (is_slack(chunk, span)) return;
  const auto layout = layout_of(chunk);
  const Meeting met(*layout, span);
  for (std::size_t at = met.first; at < met.end; ++at)
    visit(at, {layout->letters[at], layout->letters[at + 1] - layout->letters[at]});
}

void Sequences::read_residues(std::size_t chunk, std::uint64_t first, std::span<Letter> letters) const {
  const auto layout = layout_of(chunk);
  const Meeting met(*layout, {first, letters.size()});
  std::vector<ByteRange> ranges;
  for (std::size_t at = met.first; at < met.end; ++at) {
    const std::uint64_t origin = layout->bytes[at] - layout->letters[at];
    ranges.push_back({origin + std::max(layout->letters[at], met.begin_letter),
                      origin + std::min(layout->letters[at + 1], met.end_letter)});
  }
  Letter* next = letters.data();
  file_.read_each(ranges, [&](std::size_t /*at*/, std::string_view codes) {
    Letter any = 0;
    Letter* to = next;
#pragma GCC unroll 8
    for (const unsigned char code : codes) any |= * to++ = kResidueOfCode[code];
    if (any >= kNoLetter) fail_damaged(file_.name(), "it holds a byte that is no residue");
    next = to;
  });
}

void Sequences::read_bases(std::size_t chunk, RecordSpan span, std::span<std::uint8_t> packed,
                           std::uint64_t to) const {
  const std::uint64_t end = to + span.length;
  if (!is_slack(chunk, span)) {
    constexpr std::uint64_t kBasesAtOnce = 1 << 20;
    const auto layout = layout_of(chunk);
    const Meeting met(*layout, span);
    std::vector<ByteRange> ranges;
    std::vector<RecordSpan> parts;  // from the first byte of each range
    for (std::size_t at = met.first; at < met.end; ++at) {
      const std::uint64_t start = layout->letters[at];
      const std::uint64_t last = std::min(layout->letters[at + 1], met.end_letter) - start;
      for (std::uint64_t first = std::max(start, met.begin_letter) - start; first < last;
           first += kBasesAtOnce) {
        parts.push_back({first % 4, std::min(last - first, kBasesAtOnce)});
        ranges.push_back({layout->bytes[at] + first / 4,
                          layout->bytes[at] + divide_up<std::uint64_t>(first + parts.back().length, 4)});
      }
    }
    std::vector<std::uint8_t> turned;
    file_.read_each(ranges, [&](std::size_t at, std::string_view bytes) {
      turned.resize(bytes.size());
      std::ranges::transform(bytes, turned.begin(), [](char byte) { return turn_bases(byte); });
      copy_bases(turned, parts[at].first_letter, packed, to, parts[at].length);
      to += parts[at].length;
    });
  }
  // The byte at `to` was cleared with the bases before it.
  std::ranges::fill(packed.first(divide_up<std::uint64_t>(end, 4)).subspan(divide_up<std::uint64_t>(to, 4)),
                    0);
}

std::vector<LetterRun> Sequences::ambiguities(std::size_t chunk, RecordSpan span) const {
  if (is_protein_ || is_slack(chunk, span)) return {};
  const auto layout = layout_of(chunk);
  const Meeting met(*layout, span);
  std::vector<ByteRange> ranges;
  std::vector<std::size_t> records;
  for (std::size_t at = met.first; at < met.end; ++at) {
    if (layout->ambiguities[at] == layout->bytes[at + 1]) continue;
    ranges.push_back({layout->ambiguities[at], layout->bytes[at + 1]});
    records.push_back(at);
  }
  std::vector<LetterRun> found;
  file_.read_each(ranges, [&](std::size_t at, std::string_view bytes) {
    const std::uint64_t start = layout->letters[records[at]];
    for (const LetterRun& run :
         read_ambiguities({bytes, file_.name()}, layout->letters[records[at] + 1] - start)) {
      const std::uint64_t begin = std::max(start + run.first_letter, met.begin_letter);
      const std::uint64_t end = std::min(start + run.first_letter + run.length, met.end_letter);
      if (begin < end) found.push_back({begin, end - begin, run.code});
    }
  });
  return found;
}

void Sequences::read_letters(std::size_t chunk, std::uint64_t first, std::span<Letter> letters) const {
  if (is_protein_) return read_residues(chunk, first, letters);
  std::vector<std::uint8_t> packed(divide_up<std::size_t>(letters.size(), 4));
  read_bases(chunk, {first, letters.size()}, packed, 0);
  unpack_bases(packed, 0, letters);
  for (const LetterRun& run : ambiguities(chunk, {first, letters.size()}))
    std::ranges::fill(letters.subspan(run.first_letter - first, run.length), run.code);
}

}  // namespace shardblast::blast
