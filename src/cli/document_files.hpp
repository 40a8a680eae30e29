#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <string_view>

#include "output/formats.hpp"
#include "support/output.hpp"

namespace shardblast::cli {

/// Formats 13 and 14: each query's document goes to NAME_1.json, NAME_2.json and so on, beside their list.
class DocumentFiles {
 public:
  using Check = std::function<void(const std::filesystem::path&)>;

  /// `check` may refuse a file before it is written.
  DocumentFiles(std::filesystem::path list, FormatKind kind, Check check);

  /// Any piece of the documents.
  void write(std::string_view text);
  void write_list(const Output& out) const;

 private:
  [[nodiscard]] std::filesystem::path path_of(std::uint64_t number) const;

  bool is_xml_;
  std::filesystem::path stem_;
  Check check_;
  std::uint64_t count_ = 0;
  std::optional<Output> document_;
};

}  // namespace shardblast::cli
