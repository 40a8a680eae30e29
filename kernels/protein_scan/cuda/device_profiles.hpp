#pragma once

#include <optional>

#include "kernels/common/cuda/runtime.hpp"
#include "kernels/protein_scan/contract.hpp"
#include "kernels/protein_scan/joined_profiles.hpp"

namespace shardblast::kernels::cuda {

/// Something that is built of a scan's queries, and serves for every slab.
template <class T>
class OfQueries {
 public:
  const T& get(const ProteinScan& scan, const auto& build) {
    if (scan.name.batch == 0 || scan.name != name_ || scan.queries.size() != count_) {
      name_ = {};  // in case the build fails
      value_ = build();
      name_ = scan.name;
      count_ = scan.queries.size();
    }
    return value_.value();
  }

 private:
  QueriesName name_;
  std::size_t count_ = 0;
  std::optional<T> value_;
};

class DeviceProfiles {
 public:
  /// Valid until the next call.
  JoinedRows upload(const JoinedProfiles& profiles, const Stream& stream) {
    return {letters_.upload(profiles.letters(), stream), rows_.upload(profiles.rows(), stream),
            profiles.view().by_position};
  }

 private:
  DeviceArray<Letter> letters_;
  DeviceArray<ByteRow> rows_;
};

}  // namespace shardblast::kernels::cuda
