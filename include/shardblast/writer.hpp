// Results as text, in BLAST+'s formats.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace shardblast {

/// Members are named for BLAST+'s flags.
struct FormatOptions {
  std::string outfmt = "0";  ///< such as "6 qseqid sseqid evalue"
  /// Formats 0 to 4 show this many of the SearchOptions::max_target_seqs hits.
  std::uint32_t num_descriptions = 500;
  std::uint32_t num_alignments = 250;
  std::uint32_t line_length = 60;
  /// Holds the names of taxa; by default the database's folder, or BLASTDB.
  std::optional<std::filesystem::path> taxonomy;
  bool html = false;  ///< for formats 0 to 4
  bool show_gis = false;
  bool parse_deflines = false;
};

/// In formats 13 and 14 each query's text is a document of its own, and this byte follows it.
inline constexpr char kEndOfDocument = '\0';

/// What a Writer is told first. The rest is for one that guards its inputs, or resumes an earlier search.
struct ResultStart {
  std::string_view header;
  std::vector<std::filesystem::path> inputs;  ///< the database's and the taxonomy's files
  std::optional<std::uint64_t> filter_checksum;
  std::optional<std::uint64_t> taxon_names_checksum;
};

/// Takes a search's text, in order. Calls come one at a time, but from any thread. An exception ends the
/// search.
class Writer {
 public:
  virtual ~Writer() = default;

  /// Returns the ordinal of the first query to search.
  virtual std::uint64_t start(const ResultStart& start) {
    write(start.header);
    return 0;
  }
  virtual void write(std::string_view text) = 0;
  /// All the text of the queries before this one has been written.
  virtual void reached(std::uint64_t /*next_query*/) {}
  /// Not called for a search that was stopped.
  virtual void finish(std::string_view footer) { write(footer); }
};

/// Keeps all the text.
class StringWriter final : public Writer {
 public:
  void write(std::string_view more) override { text_ += more; }
  [[nodiscard]] const std::string& text() const { return text_; }

 private:
  std::string text_;
};

}  // namespace shardblast
