#include "output/checkpoint.hpp"

#include <fcntl.h>

#include <fstream>
#include <nlohmann/json.hpp>

#include "support/fail.hpp"

namespace shardblast {
namespace {

namespace fs = std::filesystem;

constexpr int kCheckpointFormat = 2;
constexpr const char* kStateFile = "shardblast-state.json";
constexpr const char* kTextFile = "shardblast-hits";

File open_text(const fs::path& folder) {
  std::error_code error;
  fs::create_directories(folder, error);
  if (error)
    fail(Fault::kInput, "cannot create the checkpoint folder {}: {}", folder.string(), error.message());
  File text(folder / kTextFile, O_RDWR | O_CREAT, Fault::kOutput);
  if (!text.try_lock()) fail(Fault::kInput, "another search is using the checkpoint {}", folder.string());
  return text;
}

/// As JSON can hold it: options and paths need not be UTF-8.
std::string dump(const nlohmann::json& json) {
  return json.dump(2, ' ', false, nlohmann::json::error_handler_t::replace);
}

std::uint64_t checksum_of_state(nlohmann::json state) {
  state.erase("state_checksum");
  const std::string text = dump(state);
  return checksum(std::as_bytes(std::span(text)));
}

bool was_begun_in_format1(const nlohmann::json& state) {
  return state.at("format") == 1 || state.at("begun_in_format") == 1;
}

[[noreturn]] void reject_damaged(const fs::path& file, std::string_view detail) {
  fail(Fault::kInput, "{} is damaged ({}); remove the folder to start afresh", file.string(), detail);
}

void compare(const Fingerprint& stored, const Fingerprint& present, const fs::path& folder) {
  Fingerprint all = stored;
  all.insert(present.begin(), present.end());
  for (const auto& [name, unused] : all) {
    const auto shown = [&key = name](const Fingerprint& values) {
      return values.contains(key) ? "'" + values.at(key) + "'" : "the default";
    };
    if (shown(stored) == shown(present)) continue;
    fail(Fault::kInput,
         "the checkpoint {} is of another search: {} was {}, and has changed to {}; restore it, or remove "
         "the folder to start afresh",
         folder.string(), name, shown(stored), shown(present));
  }
}

}  // namespace

std::string fingerprint_of_file(const fs::path& path) {
  if (std::error_code error; path == "-" || (fs::exists(path, error) && !fs::is_regular_file(path, error))) {
    fail(Fault::kInput, "-checkpoint needs its inputs in files, to read them again; {} is none",
         path == "-" ? "standard input" : path.string());
  }
  const File file(path, O_RDONLY, Fault::kInput);
  RunningChecksum sum;
  sum.add(file, file.size());
  return fmt::format("{:016x}", sum.value());
}

Checkpoint::Checkpoint(const fs::path& folder, Fingerprint fingerprint, const TextOrigin& origin)
    : folder_(folder), fingerprint_(std::move(fingerprint)), text_(open_text(folder)) {
  if (fs::exists(folder / kStateFile)) resume(origin);
  // What a killed run wrote after its last state.
  text_.truncate(bytes_);
  for (const fs::directory_entry& entry : fs::directory_iterator(folder)) {
    if (entry.path().filename().string().starts_with(kStateFile) && entry.path().extension() == ".partial")
      fs::remove(entry);
  }
  save();
}

std::vector<fs::path> Checkpoint::files_in(const fs::path& folder) {
  return {folder / kStateFile, folder / kTextFile};
}

bool Checkpoint::dates_from_format1(const fs::path& folder) {
  try {
    return was_begun_in_format1(nlohmann::json::parse(std::ifstream(folder / kStateFile)));
  } catch (const std::exception&) {
    return false;  // there is none, or opening it will say what is wrong
  }
}

void Checkpoint::resume(const TextOrigin& origin) {
  const fs::path path = folder_ / kStateFile;
  try {
    const auto state = nlohmann::json::parse(std::ifstream(path));
    if (state.at("format").get<int>() > kCheckpointFormat) {
      fail(Fault::kInput, "the checkpoint {} is of a newer format: upgrade shardblast", folder_.string());
    }
    const bool is_format1 = state.at("format") == 1 && !state.contains("state_checksum");
    if (!is_format1 && state.at("state_checksum") != checksum_of_state(state))
      reject_damaged(path, "it fails its checksum");
    compare(state.at("search"), nlohmann::json::parse(dump(fingerprint_)), folder_);
    next_query_ = state.at("next_query");
    bytes_ = state.at("bytes");
    dates_from_format1_ = was_begun_in_format1(state);
    if (text_.size() >= bytes_) checksum_.add(text_, bytes_);
    if (text_.size() < bytes_ || checksum_.value() != state.at("checksum").get<std::uint64_t>())
      reject_damaged(folder_ / kTextFile, "it fails its checksum");
    if (!is_format1) return;
  } catch (const nlohmann::json::exception& error) {
    reject_damaged(path, error.what());
  }
  // Queries that left no text are searched again, as nothing shows that they were.
  const std::uint64_t after_text = query_after_text(folder_ / kTextFile, bytes_, origin, next_query_);
  if (after_text > next_query_) reject_damaged(path, "next_query lies before the end of the text");
  next_query_ = after_text;
}

void Checkpoint::save() const {
  // The checksum is of the state as it will be read.
  auto state = nlohmann::json::parse(dump({{"format", kCheckpointFormat},
                                           {"begun_in_format", dates_from_format1_ ? 1 : kCheckpointFormat},
                                           {"search", fingerprint_},
                                           {"next_query", next_query_},
                                           {"bytes", bytes_},
                                           {"checksum", checksum_.value()}}));
  state["state_checksum"] = checksum_of_state(state);
  const fs::path path = folder_ / kStateFile;
  const PendingFile pending(path);
  File file(pending.path(), O_WRONLY, Fault::kOutput, path.string());
  file.write(dump(state) + "\n");
  file.close();
  pending.publish(path);
}

void Checkpoint::flush() {
  const auto bytes = std::as_bytes(std::span(unwritten_));
  text_.write_at(bytes_, bytes);
  checksum_.add(bytes);
  bytes_ += bytes.size();
  unwritten_.clear();
}

void Checkpoint::append(std::string_view text) {
  constexpr std::size_t kBufferBytes = std::size_t{1} << 20;
  for (std::size_t at = 0; at < text.size(); at += kBufferBytes) {
    unwritten_ += text.substr(at, kBufferBytes);
    if (unwritten_.size() >= kBufferBytes) flush();
  }
}

void Checkpoint::commit(std::uint64_t next_query) {
  flush();
  text_.sync();
  next_query_ = next_query;
  save();
}

void Checkpoint::read(const std::function<void(std::string_view)>& take) const {
  text_.read_in_pieces(bytes_, take);
}

}  // namespace shardblast
