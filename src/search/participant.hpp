#pragma once

#include <span>
#include <string>
#include <string_view>

#include "shardblast/error.hpp"
#include "shardblast/searcher.hpp"

namespace shardblast {

struct Msa;

/// One of the searches that share a scan. It gets the text and the warnings that it would get alone. An Error
/// in its queries or format, or from one of its functions, ends only this search.
class Participant : public Writer {
 public:
  /// With their text.
  [[nodiscard]] virtual const Queries& queries() const = 0;
  [[nodiscard]] virtual const FormatOptions& format() const = 0;
  /// As reports show it.
  [[nodiscard]] virtual const std::string& database_name() const = 0;

  // The rest are called from many threads at once.
  virtual void notify(std::string_view message) = 0;
  /// In place of msa's files.
  virtual void take(const Msa& msa) = 0;
  /// If not, its queries are left out from then on.
  [[nodiscard]] virtual bool is_wanted() const = 0;
  /// It must then no longer be wanted.
  virtual void refuse(const Error& error) = 0;
};

/// The server's way into a Searcher.
struct SharedSearch {
  /// Searches with equal options, in one scan. Only rank 0 has participants. Bad options and a lack of memory
  /// for hits are errors of all ranks, which can then go on.
  static RunRecord run(Searcher& searcher, std::span<Participant* const> participants,
                       const SearchOptions& options, const Control& control);
};

}  // namespace shardblast
