#include "database/blast/lmdb_file.hpp"

#include <lmdb.h>

#include <array>
#include <csetjmp>
#include <csignal>
#include <mutex>
#include <utility>

#include "database/blast/bytes.hpp"

namespace shardblast::blast {
namespace {

struct TableFormat {
  const char* name;
  unsigned flags;
};

constexpr std::array<TableFormat, 4> kTables{{{"acc2oid", MDB_DUPSORT | MDB_DUPFIXED},
                                              {"volinfo", MDB_INTEGERKEY},
                                              {"volname", MDB_INTEGERKEY},
                                              {"taxid2offset", MDB_DUPSORT | MDB_DUPFIXED}}};
constexpr std::array kFaults{SIGSEGV, SIGBUS, SIGFPE};

std::mutex guarding;
std::array<struct sigaction, kFaults.size()> usual_actions;
thread_local sigjmp_buf* way_out = nullptr;

void restore_actions() {
  for (std::size_t at = 0; at < kFaults.size(); ++at)
    ::sigaction(kFaults.at(at), &usual_actions.at(at), nullptr);
}

/// Another thread's fault comes again, to its usual handler.
void leave_lmdb(int /*signal*/) {
  if (way_out != nullptr) ::siglongjmp(*way_out, 1);
  restore_actions();
}

MDB_val value_of(std::string_view bytes) { return {bytes.size(), const_cast<char*>(bytes.data())}; }

}  // namespace

/// LMDB trusts its pages, and follows a damaged one out of its mapping. No destructor may be due in `read`.
void LmdbFile::guard(const std::function<void()>& read) {
  const std::scoped_lock lock(guarding);
  struct sigaction action{};
  action.sa_handler = leave_lmdb;
  for (std::size_t at = 0; at < kFaults.size(); ++at)
    ::sigaction(kFaults.at(at), &action, &usual_actions.at(at));
  const std::shared_ptr<void> restore(nullptr, [](void*) {
    way_out = nullptr;
    restore_actions();
  });
  sigjmp_buf place;
  if (sigsetjmp(place, 1) != 0) fail_damaged(name_, "its pages lead nowhere");
  way_out = &place;
  read();
}

void LmdbFile::check(int status) const {
  if (status == MDB_SUCCESS) return;
  if (is_written_) fail(Fault::kOutput, "cannot write {}: {}", name_, mdb_strerror(status));
  fail(Fault::kDatabase, "{} is damaged, or cannot be read: {}", name_, mdb_strerror(status));
}

void LmdbFile::open(const std::filesystem::path& path, unsigned flags, std::uint64_t map_bytes) {
  check(mdb_env_create(&environment_));
  check(mdb_env_set_maxdbs(environment_, kTables.size()));
  check(mdb_env_set_mapsize(environment_, map_bytes));
  check(mdb_env_set_assert(environment_, [](MDB_env*, const char*) { leave_lmdb(0); }));
  check(mdb_env_open(environment_, path.c_str(), MDB_NOSUBDIR | MDB_NOLOCK | flags, 0666));
  check(mdb_txn_begin(environment_, nullptr, flags & MDB_RDONLY, &transaction_));
}

LmdbFile::LmdbFile(const std::filesystem::path& path) : name_(path) {
  std::error_code error;
  const std::uint64_t bytes = file_size(path, error);
  try {
    guard([&] { open(path, MDB_RDONLY, error ? 1 : bytes + 1); });
  } catch (const Error&) {
    mdb_env_close(environment_);
    throw;
  }
}

LmdbFile::LmdbFile(const std::filesystem::path& path, std::string name, std::uint64_t most_bytes)
    : name_(std::move(name)), is_written_(true) {
  try {
    open(path, MDB_NOSYNC, (most_bytes >> 20 << 20) + (8 << 20));
  } catch (const Error&) {
    mdb_env_close(environment_);
    throw;
  }
}

LmdbFile::~LmdbFile() {
  mdb_txn_abort(transaction_);
  mdb_env_close(environment_);
}

std::vector<std::string> LmdbFile::values(Table table, const std::vector<std::string>& keys) {
  constexpr std::size_t kLongestValue = 4096;
  constexpr std::size_t kMostValues = std::size_t{1} << 28;  // pages may lead in a circle
  std::vector<std::string> found;
  std::array<char, kLongestValue> copy{};
  const TableFormat& format = kTables.at(static_cast<std::size_t>(table));
  MDB_cursor* cursor = nullptr;
  const std::shared_ptr<void> closing(nullptr, [&](void*) { mdb_cursor_close(cursor); });
  guard([&] {
    MDB_dbi handle = 0;
    const int opened = mdb_dbi_open(transaction_, format.name, 0, &handle);
    if (opened == MDB_NOTFOUND) return;
    check(opened);
    check(mdb_cursor_open(transaction_, handle, &cursor));
    for (const std::string& text : keys) {
      if (text.empty() || std::ssize(text) > mdb_env_get_maxkeysize(environment_)) continue;
      MDB_val key = value_of(text);
      MDB_val value{};
      int status = mdb_cursor_get(cursor, &key, &value, MDB_SET);
      while (status != MDB_NOTFOUND) {
        check(status);
        if (value.mv_size > copy.size() || found.size() == kMostValues) check(MDB_CORRUPTED);
        std::memcpy(copy.data(), value.mv_data, value.mv_size);
        found.emplace_back(copy.data(), value.mv_size);
        status = (format.flags & MDB_DUPSORT) != 0 ? mdb_cursor_get(cursor, &key, &value, MDB_NEXT_DUP)
                                                   : MDB_NOTFOUND;
      }
    }
  });
  return found;
}

void LmdbFile::put(Table table, std::string_view key, std::string_view value) {
  constexpr std::uint64_t kMostUncommitted = 1 << 20;
  if (key.empty() || std::ssize(key) > mdb_env_get_maxkeysize(environment_)) return;
  if (transaction_ == nullptr) check(mdb_txn_begin(environment_, nullptr, 0, &transaction_));
  const TableFormat& format = kTables.at(static_cast<std::size_t>(table));
  MDB_dbi handle = 0;
  check(mdb_dbi_open(transaction_, format.name, format.flags | MDB_CREATE, &handle));
  MDB_val own_key = value_of(key);
  MDB_val own_value = value_of(value);
  check(mdb_put(transaction_, handle, &own_key, &own_value, 0));
  if (++uncommitted_ % kMostUncommitted == 0) commit();
}

void LmdbFile::commit() {
  if (transaction_ != nullptr) check(mdb_txn_commit(std::exchange(transaction_, nullptr)));
}

}  // namespace shardblast::blast
