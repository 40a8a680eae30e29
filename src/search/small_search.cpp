#include "search/small_search.hpp"

#include "settings/program.hpp"

namespace shardblast {
namespace {

constexpr double kGpuStartSeconds = 0.35;

/// Seconds of one thread, with hits as dense as in Swiss-Prot or a bacterial genome.
struct CpuCosts {
  double per_cell;
  double per_database_letter;
  double per_query_letter;
};

CpuCosts costs_of(const ExpectedSearch& search) {
  if (search.program == Program::kBlastn) {
    const bool has_long_words = search.task.value_or("megablast") == "megablast";
    return has_long_words ? CpuCosts{3e-12, 4e-10, 2e-6} : CpuCosts{2.4e-11, 2e-9, 2e-5};
  }
  // A base is two translated residues.
  const ProgramTraits& traits = traits_of(search.program);
  const double queries = traits.translates_queries() ? 2 : 1;
  const double subjects = traits.translates_subjects() ? 2 : 1;
  const double per_cell = search.task == "blastp-short" ? 2e-10 : 2e-11;
  return {per_cell * queries * subjects, 2e-9 * subjects, 1e-4};
}

}  // namespace

std::optional<ExpectedSearch> expect_search(const Queries& queries, const SearchOptions& options) {
  std::error_code error;
  const std::uint64_t bytes = queries.text ? queries.text->size() : file_size(queries.file, error);
  if (error || queries.file == "-") return std::nullopt;
  const std::uint64_t rounds = options.profile && options.profile->num_iterations != 1 ? 3 : 1;
  return ExpectedSearch{options.program, options.task, rounds * bytes / std::max(queries.parts, 1U)};
}

bool is_small(const ExpectedSearch& search, std::uint64_t database_letters, std::uint32_t threads) {
  const CpuCosts costs = costs_of(search);
  const auto queries = static_cast<double>(search.query_letters);
  const auto subjects = static_cast<double>(database_letters);
  return (costs.per_cell * queries + costs.per_database_letter) * subjects +
             costs.per_query_letter * queries <
         kGpuStartSeconds * threads;
}

}  // namespace shardblast
