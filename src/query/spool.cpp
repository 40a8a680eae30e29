#include "query/spool.hpp"

#include <fcntl.h>

namespace shardblast {

Queries spool(Queries queries, std::optional<TemporaryFolder>& folder) {
  std::error_code missing;
  if (queries.text || (queries.file != "-" && !std::filesystem::is_other(queries.file, missing)))
    return queries;
  TextInput input(queries.file);
  queries.file = spool(input, folder);
  return queries;
}

std::filesystem::path spool(TextInput& input, std::optional<TemporaryFolder>& folder) {
  std::filesystem::path path = folder.emplace().path() / "piped queries";
  File file(path, O_WRONLY | O_CREAT | O_EXCL, Fault::kOutput);
  for (std::string_view text; !(text = input.ahead()).empty(); input.skip(text.size())) file.write(text);
  file.close();
  return path;
}

}  // namespace shardblast
