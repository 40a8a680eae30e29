#include "database/records.hpp"

#include <unistd.h>

#include <algorithm>
#include <utility>

#include "database/letters.hpp"
#include "support/fail.hpp"

namespace shardblast {
namespace {

class FileRecords final : public Records {
 public:
  explicit FileRecords(SequenceFiles files) : files_(std::move(files)) {
    // Now, rather than after hours spent on the files before it.
    for (const std::filesystem::path& input : files_.paths) {
      if (input != "-" && ::access(input.c_str(), R_OK) != 0)
        fail(Fault::kInput, "cannot open {}: {}", input.string(), system_reason());
    }
  }

  bool next() override {
    for (; file_ < files_.paths.size(); ++file_) {
      if (!reader_)
        reader_ = std::make_unique<SequenceReader>(files_.paths[file_], files_.molecule, files_.letter_case);
      if (reader_->next_record()) return true;
      if (const auto warning = reader_->take_warning()) files_.notify(*warning);
      if (!std::exchange(has_letters_, false))
        fail(Fault::kInput, "{} is empty: it holds no sequences", files_.paths[file_].string());
      reader_.reset();
    }
    return false;
  }

  std::size_t read_letters(std::vector<Letter>& letters, std::size_t most) override {
    const std::size_t count = reader_->read_letters(letters, most);
    has_letters_ = has_letters_ || count > 0;
    return count;
  }

  void describe(Description& description) override {
    description.title = reader_->title();
    description.taxa.clear();
    description.leaves.clear();
    files_.describe(description);
  }

  [[nodiscard]] std::string place() const override { return reader_->place(); }

 private:
  SequenceFiles files_;
  std::size_t file_ = 0;
  std::unique_ptr<SequenceReader> reader_;
  bool has_letters_ = false;
};

class DatabaseRecords final : public Records {
 public:
  explicit DatabaseRecords(const Database& database) : database_(database) {}

  bool next() override {
    if (++at_ >= ordinals_.size() && !read_ahead()) return false;
    rest_ = spans_[at_];
    return true;
  }

  std::size_t read_letters(std::vector<Letter>& letters, std::size_t most) override {
    const std::size_t wanted = std::min<std::size_t>(most, rest_.length);
    for (std::size_t left = wanted; left > 0;) {
      if (rest_.first_letter < held_from_ || rest_.first_letter >= held_from_ + held_.size()) hold_letters();
      const Letters some = Letters(held_).subspan(rest_.first_letter - held_from_);
      const std::size_t count = std::min(left, some.size());
      letters.insert(letters.end(), some.data(), some.data() + count);
      rest_ = {rest_.first_letter + count, rest_.length - count};
      left -= count;
    }
    return wanted;
  }

  void describe(Description& description) override { description = std::move(descriptions_[at_]); }

  [[nodiscard]] std::string place() const override {
    return fmt::format("{}, record {}", database_.names().front().string(), ordinals_[at_] + 1);
  }

 private:
  /// Of the records that follow each other closely.
  void hold_letters() {
    constexpr std::uint64_t kMostHeld = 1 << 22;
    constexpr std::uint64_t kWidestGap = 1 << 14;
    held_from_ = rest_.first_letter;
    std::uint64_t end = held_from_ + rest_.length;
    for (std::size_t at = at_ + 1;
         at < spans_.size() && end < held_from_ + kMostHeld && spans_[at].first_letter <= end + kWidestGap;
         ++at)
      end = spans_[at].first_letter + spans_[at].length;
    held_.resize(std::min(end - held_from_, kMostHeld));
    shardblast::read_letters(database_, held_from_, held_);
  }

  /// Within one chunk.
  bool read_ahead() {
    constexpr std::size_t kAtOnce = 1 << 14;
    const std::vector<Chunk>& chunks = database_.index().chunks;
    ordinals_.clear();
    while (ordinals_.empty()) {
      if (record_ == members_.size()) {
        if (next_chunk_ == chunks.size()) return false;
        members_ = database_.members(next_chunk_++);
        record_ = 0;
      }
      for (; record_ < members_.size() && ordinals_.size() < kAtOnce; ++record_) {
        if (members_[record_]) ordinals_.push_back(chunks[next_chunk_ - 1].first_record + record_);
      }
    }
    spans_ = database_.spans_of(ordinals_);
    descriptions_ = database_.descriptions(ordinals_, DescriptionParts::kAll);
    at_ = 0;
    return true;
  }

  const Database& database_;
  std::size_t next_chunk_ = 0;
  std::vector<bool> members_;
  std::size_t record_ = 0;
  std::vector<std::uint64_t> ordinals_;
  std::vector<RecordSpan> spans_;
  std::vector<Description> descriptions_;
  std::size_t at_ = 0;
  RecordSpan rest_{};
  std::vector<Letter> held_;
  std::uint64_t held_from_ = 0;
};

}  // namespace

std::size_t Records::read_protein(std::vector<Letter>& letters) {
  const std::size_t length = read_letters(letters, kLongestProtein + 1);
  if (length > kLongestProtein)
    fail(Fault::kInput, "{}: the sequence is longer than the limit of {} letters", place(), kLongestProtein);
  return length;
}

void Records::warn_of_empty(const Description& description, const Notify& notify) {
  constexpr std::uint64_t kMostWarnings = 10;
  if (++empty_records_ > kMostWarnings) return;
  notify(fmt::format("warning: {}: skipped the empty record '{}'{}", place(), identifier(description.title),
                     empty_records_ == kMostWarnings ? "; further ones are skipped without a warning" : ""));
}

std::unique_ptr<Records> records_of(SequenceFiles files) {
  return std::make_unique<FileRecords>(std::move(files));
}

std::unique_ptr<Records> records_of(const Database& database) {
  return std::make_unique<DatabaseRecords>(database);
}

}  // namespace shardblast
