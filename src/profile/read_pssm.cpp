#include <algorithm>
#include <charconv>
#include <utility>

#include "output/titles.hpp"
#include "profile/asn_reader.hpp"
#include "profile/pssm_file.hpp"
#include "support/fail.hpp"

namespace shardblast {
namespace {

/// Older files lack O and J.
constexpr std::int64_t kFewestRows = 26;

class PssmReader {
 public:
  PssmReader(const TextSource& source, const ProfileScorer& scorer, std::uint64_t longest)
      : in_(source), name_(source.path.string()), scorer_(scorer), longest_(longest) {}

  Pssm read() {
    if (!in_.accept("PssmWithParameters") || !in_.accept("::="))
      reject("this is not a PSSM in ASN.1 text, as -out_pssm writes it");
    in_.for_each_element([&] {
      if (in_.accept("pssm")) return in_.for_each_element([&] { read_field(); });
      if (in_.accept("params")) in_.for_each_element([&] { read_parameter(); });
    });
    if (letters_.empty()) reject("the PSSM has no query sequence");
    if (std::ssize(letters_) != columns_)
      reject(fmt::format("the PSSM has {} columns, but its query has {} letters", columns_, letters_.size()));
    if (rows_ != kFewestRows && rows_ != std::ssize(kNcbiSymbols))
      reject(fmt::format("the PSSM has {} rows, where a protein's has {}", rows_, kNcbiSymbols.size()));
    if (scores_.empty() && frequencies_.empty()) reject("the PSSM has neither scores nor freqRatios");
    return {.title = full_title(), .letters = letters_, .profile = make_profile()};
  }

 private:
  [[noreturn]] void reject(std::string_view cause) const { fail(Fault::kInput, "{}: {}", name_, cause); }

  /// BLAST+ numbers the queries of a FASTA file, and keeps their own names in their titles.
  [[nodiscard]] std::string full_title() const {
    if (title_.empty()) return id_;
    return id_.empty() || id_.starts_with("Query_") ? title_ : fmt::format("{} {}", id_, title_);
  }

  void read_field() {
    if (in_.accept("numRows")) {
      rows_ = in_.integer();
    } else if (in_.accept("numColumns")) {
      columns_ = in_.integer();
    } else if (in_.accept("byRow")) {
      is_by_row_ = in_.accept("TRUE");
    } else if (in_.accept("isProtein")) {
      if (!in_.accept("TRUE")) in_.reject("the PSSM is not a protein's");
    } else if (in_.accept("query")) {
      if (in_.accept("seq")) in_.for_each_element([&] { read_query_field(); });
    } else if (in_.accept("intermediateData") || in_.accept("finalData")) {
      in_.for_each_element([&] { read_data_field(); });
    }
  }

  void read_data_field() {
    if (in_.accept("freqRatios")) {
      read_list(frequencies_, [&] {
        constexpr double kLargest = 2;  // they need not sum to 1 exactly
        const double frequency = in_.real();
        if (frequency < 0 || frequency > kLargest)
          in_.reject(fmt::format("{} is not a frequency", frequency));
        return frequency;
      });
    } else if (in_.accept("scores")) {
      read_list(scores_, [&] {
        const std::int64_t score = in_.integer();
        if (score > kHighestProfileScore)
          in_.reject(fmt::format("the score {} is above {}; scaled PSSMs are not supported", score,
                                 kHighestProfileScore));
        return static_cast<std::int16_t>(std::max<std::int64_t>(score, kLowestProfileScore));
      });
    } else if (in_.accept("scalingFactor") && in_.integer() != 1) {
      in_.reject("scaled PSSMs are not supported");
    }
  }

  void read_list(auto& values, const auto& read_value) {
    in_.for_each_element([&] {
      require_room(values.size() / kNcbiSymbols.size() + 1);
      values.push_back(read_value());
    });
  }

  void require_room(std::uint64_t positions) const {
    if (positions > longest_)
      fail(Fault::kMemory, "{}: a PSSM of over {} positions does not fit; raise -gpu_memory or -host_memory",
           name_, longest_);
  }

  void read_query_field() {
    if (in_.accept("id")) return in_.for_each_element([&] { read_identifier(); });
    if (!in_.accept("descr") && !in_.accept("inst")) return;
    in_.for_each_element([&] {
      if (in_.accept("title")) {
        title_ = in_.text();
      } else if (in_.accept("seq-data")) {
        read_letters();
      }
    });
  }

  /// A local name, or the accession in a database.
  void read_identifier() {
    const std::string kind = in_.text();
    if (kind == "local") {
      if (in_.accept("str") || in_.accept("id")) id_ = in_.text();
    } else if (in_.is_at_list()) {
      in_.for_each_element([&] {
        if (in_.accept("accession") || in_.accept("mol") || (id_.empty() && in_.accept("name"))) {
          id_ = in_.text();
        } else if (in_.accept("version")) {
          id_ += fmt::format(".{}", in_.integer());
        }
      });
    }
  }

  void read_letters() {
    const bool is_coded = in_.accept("ncbistdaa");
    if (!is_coded && !in_.accept("ncbieaa") && !in_.accept("iupacaa"))
      in_.reject("the query is not a protein");
    const std::string text = in_.text();
    const std::size_t step = is_coded ? 2 : 1;
    require_room(text.size() / step);
    letters_.clear();
    for (std::size_t at = 0; at < text.size(); at += step) {
      char symbol = text[at];
      if (is_coded) {
        std::size_t code = 0;
        const char* end = text.data() + std::min(at + step, text.size());
        const bool is_whole = std::from_chars(&text[at], end, code, 16).ptr == &text[at] + step;
        symbol = is_whole && code < kNcbiSymbols.size() ? kNcbiSymbols[code] : '?';
      }
      if (residue(symbol) >= kProteinLetters)
        in_.reject(fmt::format("letter {} of the query is not a residue", letters_.size() + 1));
      letters_.push_back(residue(symbol));
    }
  }

  void read_parameter() {
    if (!in_.accept("rpsdbparams")) return;
    in_.for_each_element([&] {
      if (!in_.accept("matrixName")) return;
      const std::string name = one_line(in_.text());
      const auto is_same = [](unsigned char given, char upper) { return std::toupper(given) == upper; };
      if (!std::ranges::equal(name, scorer_.matrix().name, is_same))
        in_.reject(fmt::format("the PSSM was made with {}, not {}; give that as -matrix", name,
                               scorer_.matrix().name));
    });
  }

  /// Copies a list's values for the first `letters` into each position's row.
  void spread(const auto& values, std::string_view name, auto& rows, int letters) const {
    if (std::ssize(values) != rows_ * columns_)
      reject(fmt::format("{} has {} values, where {} columns need {}", name, values.size(), columns_,
                         rows_ * columns_));
    for (std::int64_t row = 0; row < rows_; ++row) {
      const Letter letter = residue(kNcbiSymbols[row]);
      for (std::int64_t at = 0; at < columns_ && letter < letters; ++at)
        rows[at][letter] = values[is_by_row_ ? row * columns_ + at : at * rows_ + row];
    }
  }

  [[nodiscard]] QueryProfile make_profile() const {
    QueryProfile profile{.frequencies = std::vector<ResidueVector>(letters_.size())};
    if (!frequencies_.empty()) spread(frequencies_, "freqRatios", profile.frequencies, kStandardResidues);
    if (scores_.empty()) return scorer_.score(letters_, std::move(profile.frequencies));
    ScoreRow lowest{};
    std::fill_n(lowest.begin(), kProteinLetters, kLowestProfileScore);
    profile.scores.assign(letters_.size(), lowest);
    spread(scores_, "scores", profile.scores, kProteinLetters);
    const std::optional<ProfileConstants> constants = scorer_.constants_of(letters_, profile.scores);
    if (!constants)
      reject("the PSSM has no statistics: its mean score must be negative, and some score positive");
    profile.constants = *constants;
    return profile;
  }

  AsnReader in_;
  std::string name_;
  const ProfileScorer& scorer_;
  std::uint64_t longest_;
  std::int64_t rows_ = 0;
  std::int64_t columns_ = 0;
  bool is_by_row_ = false;
  std::string id_;
  std::string title_;
  std::vector<Letter> letters_;
  std::vector<double> frequencies_;
  std::vector<std::int16_t> scores_;
};

}  // namespace

Pssm read_pssm(const TextSource& source, const ProfileScorer& scorer, std::uint64_t longest) {
  return PssmReader(source, scorer, longest).read();
}

}  // namespace shardblast
