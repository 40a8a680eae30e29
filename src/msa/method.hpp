#pragma once

#include <memory>

#include "database/database.hpp"
#include "profile/method.hpp"

namespace shardblast {

/// The folder must exist, and the arguments must outlive the result.
std::unique_ptr<RoundsMethod> make_msa_method(
    const MsaOptions& options, const std::function<void(const std::filesystem::path&)>& before_writing,
    const PssmMaker& maker, const Database& database);

}  // namespace shardblast
