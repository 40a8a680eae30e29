#include "database/blast/mask_data.hpp"

#include <algorithm>
#include <utility>

#include "database/blast/mask_column.hpp"
#include "database/blast/stored_ids.hpp"
#include "sequence/text_input.hpp"
#include "support/text.hpp"

namespace shardblast::blast {
namespace {

/// Seq-loc's alternatives.
enum Location : std::uint8_t { kOneInterval = 3, kManyIntervals = 4 };

void add_interval(MaskData& data, std::string_view id, std::int64_t from, std::int64_t to,
                  std::string_view file) {
  if (from < 0 || to < from || to >= INT32_MAX) fail_damaged(file, "an interval is out of range");
  data.masks[seq_id_key(id)].push_back({static_cast<std::size_t>(from), static_cast<std::size_t>(to) + 1});
}

void read_binary_list(BerReader& reader, MaskData& data, std::string_view file) {
  const auto read_interval = [&] {
    std::array<std::int64_t, 2> ends{-1, -1};
    std::string id;
    reader.for_each_member([&](int member) {
      if (member < 2) ends.at(member) = reader.integer();
      if (member == 3) id = read_seq_id(reader);
      if (member == 2 || member > 3) reader.skip();
    });
    add_interval(data, id, ends[0], ends[1], file);
  };
  const auto read_location = [&](int kind) {
    if (kind == kOneInterval) return read_interval();
    kind == kManyIntervals ? reader.for_each_item(read_interval) : reader.skip();
  };
  reader.for_each_member([&](int member) {
    member == 0 ? reader.for_each_item([&] { reader.choice(read_location); }) : reader.skip();
  });
}

/// Further lists follow the first, each by itself.
MaskData read_binary(std::string_view bytes, std::string_view file) {
  MaskData data;
  BerReader reader(bytes, file);
  reader.for_each_member([&](int member) {
    if (member == 1) data.algorithm.name = masker_name(static_cast<std::uint32_t>(reader.integer()));
    if (member == 2) data.algorithm.options = reader.text();
    if (member == 3) read_binary_list(reader, data, file);
    if (member == 0 || member > 3) reader.skip();
  });
  while (!reader.is_done()) read_binary_list(reader, data, file);
  return data;
}

/// Words, braces and strings. A string keeps its first quote.
class Tokens {
 public:
  Tokens(std::string_view text, std::string_view file) : rest_(text), file_(file) {}

  /// Empty at the end.
  std::string next() {
    rest_.remove_prefix(std::min(rest_.size(), rest_.find_first_not_of(" \t\r\n,")));
    if (!rest_.starts_with('"'))
      return std::string(take(std::max<std::size_t>(rest_.find_first_of(" \t\r\n,{}"), 1)));
    std::string text;
    while (rest_.starts_with('"')) {
      const std::size_t end = rest_.find('"', 1);
      if (end == std::string_view::npos) fail_damaged(file_, "a string has no end");
      text += take(end + 1).substr(0, end);
    }
    std::erase_if(text, TextInput::ends_line);
    return text;
  }

  std::string value() {
    const std::string token = next();
    return token.substr(token.starts_with('"') ? 1 : 0);
  }

  /// The members of what comes next, however deep, by their names.
  std::map<std::string, std::string> members() {
    std::map<std::string, std::string> found;
    std::string name;
    int depth = 0;
    for (std::string token = next(); !token.empty(); token = next()) {
      depth += token == "{" ? 1 : token == "}" ? -1 : 0;
      const bool is_value = token.starts_with('"') || to_number<std::int64_t>(token);
      if (is_value) found[name] = token.substr(token.starts_with('"') ? 1 : 0);
      if (depth <= 0 && (is_value || token == "}")) break;
      name = token;
    }
    return found;
  }

 private:
  std::string_view take(std::size_t count) {
    const std::string_view taken = rest_.substr(0, count);
    rest_.remove_prefix(taken.size());
    return taken;
  }

  std::string_view rest_;
  std::string_view file_;
};

/// In a form that has its key.
std::string read_text_id(Tokens& tokens) {
  const std::string kind = tokens.next();
  std::map<std::string, std::string> members = tokens.members();
  const std::string tag = members.contains("str") ? members["str"] : members["id"];
  if (kind == "local") return fmt::format("lcl|{}", tag);
  if (kind == "general") return fmt::format("gnl|{}|{}", members["db"], tag);
  if (kind == "patent")
    return fmt::format("pat|{}|{}|{}", members["country"], members["number"], members["seqid"]);
  if (kind == "pdb") {
    const int letter = to_number<int>(members["chain"]).value_or(' ');
    const std::string chain = members.contains("chain-id")
                                  ? members["chain-id"]
                                  : std::string(letter > ' ' ? 1 : 0, static_cast<char>(letter));
    return fmt::format("pdb|{}|{}", members["mol"], chain);
  }
  if (members.contains("")) return fmt::format("gi|{}", members[""]);
  const std::string version = members.contains("version") ? fmt::format(".{}", members["version"]) : "";
  return fmt::format("{}|{}{}|{}", kind == "pir" || kind == "prf" ? kind : "gb", members["accession"],
                     version, members["name"]);
}

MaskData read_text(std::string_view text, std::string_view file) {
  MaskData data;
  Tokens tokens(text, file);
  std::int64_t from = -1;
  std::int64_t to = -1;
  std::int64_t depth = 0;
  for (std::string token = tokens.next(); !token.empty(); token = tokens.next()) {
    depth += token == "{" ? 1 : token == "}" ? -1 : 0;
    if (token == "algo-program") {
      const std::string name = tokens.value();
      data.algorithm.name =
          masker_name(masker_number(name).value_or(to_number<std::uint32_t>(name).value_or(0)));
    }
    if (token == "algo-options") data.algorithm.options = tokens.value();
    if (token == "from") from = to_number<std::int64_t>(tokens.value()).value_or(-1);
    if (token == "to") to = to_number<std::int64_t>(tokens.value()).value_or(-1);
    if (token == "id") add_interval(data, read_text_id(tokens), std::exchange(from, -1), to, file);
  }
  if (depth != 0) fail_damaged(file, "it ends too soon");
  return data;
}

}  // namespace

MaskData read_mask_data(const std::filesystem::path& path) {
  TextInput input(path);
  std::string bytes;
  for (; !input.ahead().empty(); input.skip(input.ahead().size())) bytes += input.ahead();
  const bool is_text = bytes.starts_with("Blast-db-mask-info");
  if (!is_text && !bytes.starts_with(BerReader::kSequence))
    fail(Fault::kInput, "{} holds no masks; make it with -outfmt maskinfo_asn1_bin or maskinfo_asn1_text",
         input.name());
  try {
    MaskData data = is_text ? read_text(bytes, input.name()) : read_binary(bytes, input.name());
    data.algorithm.id = masker_number(data.algorithm.name).value_or(0);
    if (data.algorithm.id == 0) fail_damaged(input.name(), "it names no program");
    return data;
  } catch (const Error& error) {
    throw Error(Fault::kInput, error.what());
  }
}

}  // namespace shardblast::blast
