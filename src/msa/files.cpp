#include "msa/files.hpp"

#include <fcntl.h>

#include <algorithm>
#include <utility>

#include "sequence/alphabet.hpp"
#include "support/fail.hpp"
#include "support/pending_file.hpp"

namespace shardblast {
namespace {

namespace fs = std::filesystem;

bool is_harmless(char c) {
  return (c >= '0' && c <= '9') || (c >= 'A' && c <= 'Z') || (c >= 'a' && c <= 'z') || c == '.' || c == '-' ||
         c == '_';
}

const char* ending_of(MsaFormat format) {
  return format == MsaFormat::kA3m ? ".a3m" : format == MsaFormat::kStockholm ? ".sto" : ".csv";
}

std::string stem_of(const Msa& msa) {
  constexpr std::size_t kLongestName = 100;
  std::string name(identifier(msa.title).substr(0, kLongestName));
  std::ranges::replace_if(name, std::not_fn(is_harmless), '_');
  return fmt::format("{}_{}", msa.ordinal + 1, name);
}

}  // namespace

void for_each_msa_file(const Msa& msa, MsaFormat format,
                       const std::function<void(const std::string&, const WriteText&)>& visit) {
  const std::string stem = stem_of(msa);
  const char* ending = ending_of(format);
  if (format == MsaFormat::kA3m)
    return visit(stem + ending, [&](const TakeText& take) { write_a3m(msa, take); });
  if (format == MsaFormat::kStockholm)
    return visit(stem + ending, [&](const TakeText& take) { write_stockholm(msa, take); });
  for (std::size_t chain = 0; chain < msa.chains.size(); ++chain) {
    visit(msa.chains.size() == 1 ? stem + ending : fmt::format("{}.{}{}", stem, chain + 1, ending),
          [&](const TakeText& take) { write_keyed_csv(msa, chain, take); });
  }
}

bool is_msa_file_name(std::string_view name, MsaFormat format) {
  return name.find_first_of("123456789") == 0 && name.ends_with(ending_of(format)) &&
         std::ranges::all_of(name, is_harmless);
}

void create_msa_folder(const fs::path& folder) {
  std::error_code error;
  fs::create_directories(folder, error);
  if (error) fail(Fault::kInput, "cannot create the folder {}: {}", folder.string(), error.message());
  const PendingFile trial(folder / "alignments");
}

MsaFolder::MsaFolder(fs::path folder, MsaFormat format, std::function<void(const fs::path&)> before_writing)
    : folder_(std::move(folder)), format_(format), before_writing_(std::move(before_writing)) {}

/// By rename, which replaces a link of that name and does not follow it.
void MsaFolder::write_file(const std::string& name, const WriteText& format) const {
  constexpr std::size_t kBufferBytes = 1 << 18;
  const fs::path path = folder_ / name;
  before_writing_(path);
  const PendingFile pending(path);
  File file(pending.path(), O_WRONLY, Fault::kOutput, path.string());
  std::string buffer;
  format([&](std::string_view text) {
    buffer += text;
    if (buffer.size() >= kBufferBytes) file.write(std::exchange(buffer, {}));
  });
  file.write(buffer);
  file.close();
  pending.publish(path);
}

void MsaFolder::write(const Msa& msa) const {
  for_each_msa_file(msa, format_, std::bind_front(&MsaFolder::write_file, this));
}

}  // namespace shardblast
