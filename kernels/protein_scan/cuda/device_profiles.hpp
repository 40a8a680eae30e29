#pragma once

#include "kernels/common/cuda/runtime.hpp"
#include "kernels/protein_scan/joined_profiles.hpp"

namespace shardblast::kernels::cuda {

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
