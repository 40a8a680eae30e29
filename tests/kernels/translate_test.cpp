#include "kernels/common/host_slab.hpp"
#include "tests/kernels/protein_scan.hpp"

namespace shardblast::testing {
namespace {

TEST_P(ProteinScan, TranslatesRunsAsTheReferenceDoes) {
  RandomSequences random(6, 256);
  const Sequence packed = random.make(400);
  std::vector<std::uint32_t> first_bases;
  std::vector<std::uint32_t> bounds{0};
  for (const std::uint32_t codons : {1, 2, 10, 11, 31, 32, 33, 64, 65, 300}) {
    // The runs end in each frame, as late in the slab as they may.
    first_bases.push_back(4 * 400 - 2 * kernels::kWordBases - 3 * codons - codons % 3);
    bounds.insert(bounds.end(), {bounds.back() + codons, bounds.back() + 2 * codons});
  }
  kernels::Translation job{.first_bases = first_bases, .bounds = bounds};
  for (Letter& letter : job.code.residues) letter = static_cast<Letter>(random.below(kStandardResidues));
  const auto reference = kernels::make_reference_backend();
  kernels::HostSlab expected;
  reference->translate(job, *load_slab(*reference, packed, {0}), expected);
  const auto proteins = backend().make_slab();
  backend().translate(job, *load_slab(backend(), packed, {0}), *proteins);

  // A GPU's slab cannot be read back, but with these scores only a protein's equal reaches its length.
  ScoreMatrix identity{};
  for (int letter = 0; letter < kProteinLetters; ++letter) identity[letter][letter] = 1;
  std::vector<kernels::ScanQuery> queries;
  queries.reserve(expected.size());
  for (std::uint32_t index = 0; index < expected.size(); ++index)
    queries.push_back(
        {{expected[index], &identity}, std::nullopt, static_cast<std::int32_t>(expected[index].size())});
  std::ptrdiff_t equal = 0;
  backend().scan_proteins({queries, {11, 1}}, *proteins, [&](std::span<const kernels::ScoredPair> pairs) {
    equal += std::ranges::count_if(pairs, [](const auto& pair) { return pair.query == pair.subject; });
  });
  EXPECT_EQ(equal, 20);
}

}  // namespace
}  // namespace shardblast::testing
