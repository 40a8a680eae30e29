#include "output/checkpoint.hpp"

#include <fcntl.h>

#include <fstream>
#include <nlohmann/json.hpp>

#include "support/fail.hpp"

namespace shardblast {
namespace {

namespace fs = std::filesystem;

constexpr int kCheckpointFormat = 1;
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

Checkpoint::Checkpoint(const fs::path& folder, Fingerprint fingerprint)
    : folder_(folder), fingerprint_(std::move(fingerprint)), text_(open_text(folder)) {
  if (fs::exists(folder / kStateFile)) resume();
  // What a killed run wrote after its last state.
  text_.truncate(bytes_);
  for (const fs::directory_entry& entry : fs::directory_iterator(folder)) {
    if (entry.path().filename().string().starts_with(kStateFile) && entry.path().extension() == ".partial")
      fs::remove(entry);
  }
  save();
}

void Checkpoint::resume() {
  const fs::path path = folder_ / kStateFile;
  try {
    const auto state = nlohmann::json::parse(std::ifstream(path));
    if (state.at("format").get<int>() > kCheckpointFormat) {
      fail(Fault::kInput, "the checkpoint {} is of a newer format: upgrade shardblast", folder_.string());
    }
    compare(state.at("search"), nlohmann::json::parse(dump(fingerprint_)), folder_);
    next_query_ = state.at("next_query");
    bytes_ = state.at("bytes");
    if (text_.size() >= bytes_) checksum_.add(text_, bytes_);
    if (checksum_.value() == state.at("checksum").get<std::uint64_t>()) return;
  } catch (const nlohmann::json::exception& error) {
    fail(Fault::kInput, "{} is damaged ({}); remove the folder to start afresh", path.string(), error.what());
  }
  fail(Fault::kInput, "{} is damaged; remove the folder to start afresh", (folder_ / kTextFile).string());
}

void Checkpoint::save() const {
  Output state(folder_ / kStateFile);
  state.write(dump({{"format", kCheckpointFormat},
                    {"search", fingerprint_},
                    {"next_query", next_query_},
                    {"bytes", bytes_},
                    {"checksum", checksum_.value()}}) +
              "\n");
  state.finish();
}

void Checkpoint::append(std::string_view text, std::uint64_t next_query) {
  const auto bytes = std::as_bytes(std::span(text));
  text_.write_at(bytes_, bytes);
  text_.sync();
  checksum_.add(bytes);
  bytes_ += bytes.size();
  next_query_ = next_query;
  save();
}

void Checkpoint::copy_to(const Output& out) const {
  text_.read_in_pieces(bytes_, [&](std::string_view piece) { out.write(piece); });
}

}  // namespace shardblast
