// What differs between psiblast and msa. All of it runs on rank 0.
#pragma once

#include <memory>
#include <span>

#include "profile/pssm.hpp"
#include "search/final_cut.hpp"

namespace shardblast {

class RoundsMethod {
 public:
  virtual ~RoundsMethod() = default;

  /// What is searched in a query's first round: itself, or its chains. From many threads.
  [[nodiscard]] virtual QueryBatch open(Query query) const { return {std::move(query)}; }
  [[nodiscard]] virtual Pssm make_profile(Letters query, Stack stack) const = 0;
  [[nodiscard]] virtual bool reports_every_round() const { return true; }
  /// Takes what is reported of a query, before the writer does. From many threads.
  virtual void close(const Query& /*query*/, std::span<const QueryHits> /*results*/) const {}
};

}  // namespace shardblast
