#include "kernels/protein_scan/joined_profiles.hpp"

#include <algorithm>
#include <utility>

namespace shardblast::kernels {
namespace {

bool share_a_matrix(std::span<const ScanQuery> queries) {
  return !queries.empty() && std::ranges::all_of(queries, [&](const ScanQuery& query) {
    const ScoreRows& rows = query.profile.rows;
    return !rows.are_by_position() && rows.all().data() == queries.front().profile.rows.all().data();
  });
}

}  // namespace

RowEncoding shifted_by(int added) {
  return [added](const ScoreRow& row) {
    ByteRow bytes{};
    for (int letter = 0; letter < kProteinLetters; ++letter)
      bytes.scores[letter] = static_cast<std::int8_t>(row[letter] + added);
    return bytes;
  };
}

JoinedProfiles::JoinedProfiles(std::span<const ScanQuery> queries, RowEncoding encode)
    : encode_(std::move(encode)), by_position_(!share_a_matrix(queries)) {
  if (by_position_) return;
  rows_.resize(kPadding + 1);
  std::ranges::transform(queries.front().profile.rows.all().first(kProteinLetters), rows_.begin(), encode_);
}

void JoinedProfiles::grow_to(std::size_t size) {
  if (size <= letters_.size()) return;
  letters_.resize(size, kPadding);
  if (by_position_) rows_.resize(size);
}

void JoinedProfiles::place(const Profile& profile, std::size_t first) {
  grow_to(first + profile.size());
  std::ranges::copy(profile.letters, letters_.data() + first);
  if (!by_position_) return;
  for (std::size_t at = 0; at < profile.size(); ++at) rows_[first + at] = encode_(profile[at]);
}

}  // namespace shardblast::kernels
