// The only LMDB code: version 5's tables of identifiers, volumes and taxa.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

struct MDB_env;
struct MDB_txn;

namespace shardblast::blast {

/// For one thread.
class LmdbFile {
 public:
  enum class Table { kIds, kVolumeSizes, kVolumeNames, kTaxa };

  /// For reading. Damage is an Error that names the file.
  explicit LmdbFile(const std::filesystem::path& path);
  /// Fills an empty file with up to about so many bytes. Messages call it `name`.
  LmdbFile(const std::filesystem::path& path, std::string name, std::uint64_t most_bytes);
  LmdbFile(const LmdbFile&) = delete;
  LmdbFile& operator=(const LmdbFile&) = delete;
  ~LmdbFile();

  /// Of all these keys, in one list; none if there is no such table.
  [[nodiscard]] std::vector<std::string> values(Table table, const std::vector<std::string>& keys);

  /// Fastest in the order of the keys. One that is too long for LMDB is left out.
  void put(Table table, std::string_view key, std::string_view value);
  void commit();

 private:
  void open(const std::filesystem::path& path, unsigned flags, std::uint64_t map_bytes);
  void check(int status) const;
  void guard(const std::function<void()>& read);

  std::string name_;
  bool is_written_ = false;
  MDB_env* environment_ = nullptr;
  MDB_txn* transaction_ = nullptr;
  std::uint64_t uncommitted_ = 0;
};

}  // namespace shardblast::blast
