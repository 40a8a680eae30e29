#include "database/blast/stored_record.hpp"

#include <algorithm>

#include "database/base_packing.hpp"
#include "database/blast/bytes.hpp"
#include "database/blast/codes.hpp"
#include "database/stand_ins.hpp"

namespace shardblast::blast {
namespace {

/// The short form, unless a run or its place needs the long one.
std::string ambiguity_bytes(const std::vector<StoredRun>& runs, std::uint64_t length) {
  if (runs.empty()) return "";
  const bool are_long =
      length > 0xffffff || std::ranges::any_of(runs, [](const StoredRun& run) { return run.length > 0xf; });
  std::string words;
  for (const StoredRun& run : runs) {
    const std::uint32_t bases = kBasesOfCode.at(run.code);
    for (std::uint32_t done = 0, count = 0; done < run.length; done += count) {
      count = std::min(run.length - done, 0xfffU);
      append_big_endian(words, bases << 28 | (are_long ? (count - 1) << 16 : (count - 1) << 24 | run.start));
      if (are_long) append_big_endian(words, run.start + done);
    }
  }
  std::string bytes;
  append_big_endian(bytes, words.size() / 4 | (are_long ? kLongAmbiguities : 0));
  return bytes + words;
}

void store_bases(Records& records, SequenceHash* hash, StoredRecord& record) {
  constexpr std::size_t kAtOnce = 1 << 20;
  std::vector<StoredRun> runs;
  std::vector<Letter> letters;
  for (std::size_t count = kAtOnce; count == kAtOnce; letters.clear()) {
    count = records.read_letters(letters, kAtOnce);
    if (record.length + count > INT32_MAX)
      fail(Fault::kInput, "{}: BLAST+'s format holds sequences of at most {} bases; use 'shardblast makedb'",
           records.place(), INT32_MAX);
    if (hash != nullptr) hash->add(letters, Molecule::kNucleotide);
    std::vector<StoredRun> more;
    const std::vector<std::uint8_t> packed = pack_bases(letters, record.length, more);
    record.sequence.append(reinterpret_cast<const char*>(packed.data()), divide_up<std::size_t>(count, 4));
    for (const StoredRun& run : more)
      runs.push_back({static_cast<std::uint32_t>(record.length + run.start), run.length, run.code});
    record.length += count;
  }
  record.sequence.resize(record.length / 4 + 1);
  const std::span packed(reinterpret_cast<std::uint8_t*>(record.sequence.data()), record.sequence.size());
  if (!runs.empty()) {
    StandIns stand_ins(record.length, 0);
    for (const StoredRun& run : runs)
      stand_ins.fill(static_cast<Letter>(run.code), packed, run.start, run.length);
  }
  packed.back() &= (1U << 2 * (record.length % 4)) - 1;
  std::ranges::transform(packed, packed.begin(), turn_bases);
  packed.back() |= record.length % 4;
  record.ambiguities = ambiguity_bytes(runs, record.length);
}

}  // namespace

void store_letters(Records& records, Molecule molecule, bool wants_hash, StoredRecord& record) {
  SequenceHash hash;
  record.length = 0;
  record.sequence.clear();
  if (molecule == Molecule::kNucleotide) {
    store_bases(records, wants_hash ? &hash : nullptr, record);
  } else {
    std::vector<Letter> letters;
    record.length = records.read_protein(letters);
    if (wants_hash) hash.add(letters, molecule);
    record.sequence.resize(record.length + 1);
    std::ranges::transform(letters, record.sequence.begin(),
                           [](Letter letter) { return static_cast<char>(kCodeOfResidue[letter]); });
  }
  record.hash = hash.value();
}

}  // namespace shardblast::blast
