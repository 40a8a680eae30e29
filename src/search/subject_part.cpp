#include "search/subject_part.hpp"

#include <fcntl.h>

#include <algorithm>
#include <cctype>

#include "database/letters.hpp"
#include "database/subject_file.hpp"
#include "sequence/alphabet.hpp"
#include "support/fail.hpp"
#include "support/temporary_folder.hpp"

namespace shardblast {
namespace {

std::string text_of(const Database& database, RecordSpan span) {
  std::string text = decode(read_letters(database, span), symbols_of(database.index().molecule));
  for (const LetterRun& run : database.masks(span)) {
    for (char& letter : std::span(text).subspan(run.first_letter - span.first_letter, run.length))
      letter = static_cast<char>(std::tolower(letter));
  }
  return text;
}

}  // namespace

std::unique_ptr<Database> open_subject_parts(const Database& whole, Range range) {
  constexpr std::uint64_t kAtOnce = 1 << 20;
  if (range.first == 0 || range.last < range.first) {
    fail(Fault::kInput, "-subject_loc cannot be '{}-{}'; it takes START-STOP, counted from 1", range.first,
         range.last);
  }
  const TemporaryFolder folder;
  const std::filesystem::path path = folder.path() / "subject_loc";
  File file(path, O_WRONLY | O_CREAT | O_EXCL, Fault::kOutput);
  for (std::uint64_t ordinal = 0; ordinal < whole.index().records(); ++ordinal) {
    const std::string title = whole.title(ordinal);
    const RecordSpan record = whole.span_of(ordinal);
    if (range.first > record.length) {
      fail(Fault::kInput, "-subject_loc starts at {}, and the subject '{}' has only {} letters", range.first,
           identifier(title), record.length);
    }
    file.write(fmt::format("\n>{}\n", title));
    const std::uint64_t end = std::min(range.last, record.length);
    for (std::uint64_t at = range.first - 1; at < end; at += kAtOnce)
      file.write(text_of(whole, {record.first_letter + at, std::min(kAtOnce, end - at)}));
  }
  file.close();
  return open_subject_file(
      path, whole.index().molecule, [](std::string_view) {}, whole.index().has(kHasMasks));
}

}  // namespace shardblast
