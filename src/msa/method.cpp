#include "msa/method.hpp"

#include <algorithm>
#include <ranges>

#include "output/titles.hpp"
#include "query/masks.hpp"
#include "support/fail.hpp"

namespace shardblast {
namespace {

struct DistinctChain {
  std::vector<Letter> letters;
  std::uint32_t copies = 1;
};

std::vector<DistinctChain> chains_of(const Query& query) {
  if (std::ranges::count(query.letters, kChainBreak) == 0) return {{query.letters}};
  std::vector<DistinctChain> chains;
  for (const auto part : std::views::split(query.letters, kChainBreak)) {
    std::vector<Letter> letters(part.begin(), part.end());
    if (letters.empty())
      fail(Fault::kInput, "the query '{}' has an empty chain: ':' goes between two",
           one_line(identifier(query.title)));
    if (const auto same = std::ranges::find(chains, letters, &DistinctChain::letters); same != chains.end()) {
      ++same->copies;
    } else {
      chains.push_back({std::move(letters)});
    }
  }
  return chains;
}

class MsaMethod final : public RoundsMethod {
 public:
  MsaMethod(const MsaOptions& options, const TakeMsa& take, const PssmMaker& maker, const Database& database)
      : options_(options), take_(take), maker_(maker), database_(database) {}

  [[nodiscard]] QueryBatch open(Query query) const override {
    QueryBatch searched;
    std::vector<DistinctChain> chains = chains_of(query);
    const std::string_view name = identifier(query.title);
    for (DistinctChain& chain : chains) {
      Query& own = searched.emplace_back(Query{.ordinal = query.ordinal,
                                               .length = chain.letters.size(),
                                               .title = query.title,
                                               .letters = std::move(chain.letters)});
      if (chains.size() > 1)
        own.title = fmt::format("{}:{}{}", name, searched.size(), query.title.substr(name.size()));
    }
    return searched;
  }

  /// Of an even sample of the rows, as the time grows with the square of their number.
  [[nodiscard]] Pssm make_profile(Letters query, Stack stack) const override {
    constexpr std::size_t kMostRows = 1000;
    Stack sample(std::min(stack.size(), kMostRows));
    for (std::size_t at = 0; at < sample.size(); ++at)
      sample[at] = std::move(stack[at * stack.size() / sample.size()]);
    return maker_.make(query, std::move(sample), 0);
  }

  [[nodiscard]] bool reports_every_round() const override { return false; }

  void close(const Query& query, std::span<const QueryHits> results) const override {
    const std::vector<DistinctChain> distinct = chains_of(query);
    const bool pairs = distinct.size() > 1 && options_.pairing != ChainPairing::kNone;
    Msa msa{.ordinal = query.ordinal, .title = query.title};
    for (const QueryHits& result : results) {
      msa.chains.push_back({.query = without_case(result.query),
                            .copies = distinct[msa.chains.size()].copies,
                            .rows = rows_of(result.hits, options_.msa_evalue, database_, pairs)});
    }
    if (pairs) msa.paired = pair_chains(msa.chains, options_.pairing);
    for (MsaChain& chain : msa.chains) chain.kept = thin(chain.query, chain.rows, options_.max_identity);
    take_(msa);
  }

 private:
  const MsaOptions& options_;
  const TakeMsa& take_;
  const PssmMaker& maker_;
  const Database& database_;
};

}  // namespace

std::unique_ptr<RoundsMethod> make_msa_method(const MsaOptions& options, const TakeMsa& take,
                                              const PssmMaker& maker, const Database& database) {
  return std::make_unique<MsaMethod>(options, take, maker, database);
}

}  // namespace shardblast
