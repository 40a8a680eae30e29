#include "scoring/sum_statistics.hpp"

#include <algorithm>
#include <array>
#include <boost/math/special_functions/gamma.hpp>
#include <cmath>
#include <limits>
#include <vector>

namespace shardblast {
namespace {

namespace policies = boost::math::policies;
/// With chains of over 170 HSPs, gamma_p() divides by a factorial that overflows; the quotient is rightly 0.
constexpr policies::policy<policies::promote_double<false>, policies::overflow_error<policies::ignore_error>>
    kInDoubles;

double log_factorial(double count) { return boost::math::lgamma(count + 1, kInDoubles); }

/// The sum is distributed as Y - r ln G, where Y and G have gamma distributions of shapes r - 1 and r. This
/// is Simpson's rule over Y.
double integrate(double r, double sum) {
  constexpr int kSteps = 512;
  const double step = (std::max(sum + r * std::log(r), r) + 10 * std::sqrt(r) + 20) / kSteps;
  double total = 0;
  for (int at = 0; at < kSteps; ++at) {
    const double y = at * step;
    const double highest_g = std::min(std::exp((y - sum) / r), 100 * r);
    total += (at == 0 ? 1 : 2 + 2 * (at % 2)) * boost::math::gamma_p_derivative(r - 1, y, kInDoubles) *
             boost::math::gamma_p(r, highest_g, kInDoubles);
  }
  return std::min(1.0, total * step / 3);
}

constexpr std::uint32_t kMostTabulated = 4;

/// From here on, BLAST+ takes the leading term for short chains.
constexpr double tail_start(double r) { return r * r + r - 1; }

/// Like BLAST+, this interpolates between halves, from -2 r on.
double interpolate(std::uint32_t count, double sum) {
  static const auto tables_by_count = [] {
    std::array<std::vector<double>, kMostTabulated + 1> tables;
    for (std::uint32_t r = 2; r <= kMostTabulated; ++r) {
      for (int half = 0; half <= 2 * tail_start(r) + 4 * r + 1; ++half)
        tables.at(r).push_back(integrate(r, half / 2.0 - 2 * r));
    }
    return tables;
  }();
  const double place = 2 * sum + 4 * count;
  if (place <= 0) return 1;
  const auto below = static_cast<std::size_t>(place);
  return std::lerp(tables_by_count.at(count).at(below), tables_by_count.at(count).at(below + 1),
                   place - std::floor(place));
}

double weight_of(ChainScore chain, double decay) { return (1 - decay) * std::pow(decay, chain.count - 1); }

/// `log_places` is for the ways in which the chain could lie in the pair.
double chain_evalue(const ChainSpace& space, ChainScore chain, double log_places, double weight) {
  const double expected =
      chain.count == 1
          ? std::exp(-chain.nats)
          : -std::log1p(-sum_probability(chain.count, chain.nats - log_places)) / space.pair_cells;
  return weight > 0 ? expected * space.search_cells / weight : std::numeric_limits<double>::infinity();
}

}  // namespace

double sum_probability(std::uint32_t count, double sum) {
  const double r = count;
  if (count > kMostTabulated) return integrate(r, sum);
  if (sum < tail_start(r)) return interpolate(count, sum);
  return r * std::exp((r - 1) * std::log(sum) - sum - 2 * log_factorial(r));
}

double ChainSpace::close_evalue(ChainScore chain, double starts) const {
  // The weight of a thousand HSPs underflows, and must not cost two long genomes their best alignment.
  return chain_evalue(
      *this, chain, std::log(pair_cells) + (chain.count - 1) * std::log(starts) + log_factorial(chain.count),
      std::max(weight_of(chain, decay), std::numeric_limits<double>::min()));
}

double ChainSpace::distant_evalue(ChainScore chain) const {
  return chain_evalue(*this, chain, chain.count * std::log(pair_cells) - log_factorial(chain.count),
                      weight_of(chain, decay));
}

}  // namespace shardblast
