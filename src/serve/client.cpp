#include "serve/client.hpp"

#include <cstdlib>

#include "cli/commands/commands.hpp"
#include "cli/result_writer.hpp"
#include "msa/files.hpp"
#include "output/formats.hpp"
#include "query/spool.hpp"
#include "sequence/word_lines.hpp"
#include "serve/http.hpp"
#include "serve/request.hpp"
#include "shardblast/shardblast.hpp"

namespace shardblast::serve {
namespace {

using cli::SearchRequest;

/// A server that has the search's database.
struct Server {
  Address address;
  Fields info;
};

/// Returns it, if -db leads to it from here.
std::optional<FoundDatabases> require_its_database(const Server& server, const SearchRequest& request) {
  const std::string& served = require_field(server.info, "database");
  if (!request.database && request.server) return std::nullopt;
  if (!request.database) fail(Fault::kInput, "there is no -db");
  FoundDatabases found;
  try {
    found = Finder().find(*request.database, traits_of(request.options.program).subjects);
  } catch (const Error&) {
    // Another host's database need not be here.
    if (!server.address.is_socket() && *request.database == served) return std::nullopt;
    throw;
  }
  if (stamp_database(found) == require_field(server.info, "stamp")) return found;
  fail(Fault::kDatabase, "the server at {} has {}, and -db {} is other files, or has changed since",
       server.address.text(), served, *request.database);
}

/// For a filter, or for the formats to which load_taxon_names() gives names.
bool uses_taxonomy(const SearchRequest& request) {
  const std::optional<RecordFilter>& filter = request.options.filter;
  if (filter && (!filter->taxids.empty() || filter->taxidlist)) return true;
  const std::string& outfmt = request.format.outfmt;
  const FormatKind kind = format_kind(outfmt, request.options.program);
  return kind == FormatKind::kOrganisms || (kind >= FormatKind::kJsonFiles && kind <= FormatKind::kXml2) ||
         outfmt.find("name") != std::string::npos || outfmt.find("kingdom") != std::string::npos;
}

void require_its_taxonomy(const Server& server, const SearchRequest& request,
                          const std::optional<FoundDatabases>& found) {
  if (!uses_taxonomy(request)) return;
  // Without a database of its own, a client still looks beside the server's first.
  const std::string& files = require_field(server.info, "files");
  FoundDatabases served;
  served.names.emplace_back().name = files.substr(0, files.find('\0'));
  const std::string own = stamp_taxonomy(taxonomy_folders(found ? *found : served));
  const std::string& its = require_field(server.info, "taxonomy");
  // One that has none may borrow the server's, but the variable must not change what a search here gives.
  if (own == its || (own.empty() && (request.server || !found))) return;
  fail(Fault::kDatabase, "the search finds {} here, and the server at {} has {}",
       own.empty() ? "no taxonomy files" : "taxonomy files", server.address.text(),
       its.empty()   ? "none"
       : own.empty() ? "some"
                     : "others");
}

/// Fails unless it would give the bytes that this program would.
Server meet_server(std::string_view address, const SearchRequest& request, const cli::ParsedFlags& flags,
                   const World& world) {
  if (const auto flag = find_unserved_flag(flags)) fail(Fault::kInput, "{} cannot go with a server", *flag);
  if (world.size() > 1) fail(Fault::kInput, "a server's client is one process, not {} ranks", world.size());
  constexpr std::chrono::seconds kPatience(5);
  Server server{parse_address(address)};
  std::string info;
  call_server(server.address, "/info", "", kPatience, [&](std::string_view bytes) { info += bytes; });
  server.info = split_fields(info);
  if (const std::string& its = require_field(server.info, "version"); its != version())
    fail(Fault::kEngine, "the server at {} is of version {}, not {}", address, its, version());
  require_its_taxonomy(server, request, require_its_database(server, request));
  if (const std::string own = describe_masks(request.filter); own != require_field(server.info, "masks"))
    fail(Fault::kInput, "the search has {}, and the server {}", own, server.info.at("masks"));
  return server;
}

void read_list(SearchRequest& request) {
  std::optional<RecordFilter>& filter = request.options.filter;
  if (!filter || (!filter->taxidlist && !filter->seqidlist)) return;
  TextInput list(filter->taxidlist ? *filter->taxidlist : filter->seqidlist.value());
  filter->list_text = list.ahead(SIZE_MAX);
}

/// Puts each field of an answer where the search itself would have.
class Receiver {
 public:
  Receiver(const SearchRequest& request, const cli::ParsedFlags& flags, const Server& server)
      : request_(request), server_(server), writer_(request, flags, no_facts_, no_progress_) {}

  void take(std::string_view name, std::string_view content) {
    const std::size_t colon = std::min(name.find(':'), name.size());
    if (name == "wait") return;
    if (name == "notice") return cli::tell(content);
    if (name == "error" && content.find_first_of("12346") == 0)
      fail(static_cast<Fault>(content.front() - '0'), "{}", content.substr(1));
    if (name == "header" && !std::exchange(has_started_, true)) return start(content);
    require(has_started_ && !is_whole_, name);
    if (name == "text") return writer_.write(content);
    if (colon < name.size())
      return write_file(name.substr(0, colon), std::string(name.substr(colon + 1)), content);
    require(name == "footer", name);
    writer_.finish(content);
    is_whole_ = true;
  }

  [[nodiscard]] bool is_whole() const { return is_whole_; }

 private:
  void require(bool holds, std::string_view name) const {
    if (!holds)
      fail(Fault::kEngine, "the server at {} sent {} out of place", server_.address.text(), shown(name));
  }

  void start(std::string_view header) {
    const auto files = split(require_field(server_.info, "files"), {"\0", 1});
    writer_.start({header, {files.begin(), files.end()}});
  }

  /// A server chooses only the harmless part of a name.
  void write_file(std::string_view kind, const std::string& name, std::string_view content) const {
    require(request_.options.profile.has_value(), kind);
    const ProfileOptions& profile = request_.options.profile.value();
    if (kind == "msa" && profile.msa) {
      require(is_msa_file_name(name, profile.msa->msa_format), name);
      return MsaFolder(profile.msa->out, profile.msa->msa_format, profile.before_writing)
          .write_file(name, [&](const TakeText& take) { take(content); });
    }
    const auto& stem = kind == "out_pssm" ? profile.out_pssm : profile.out_ascii_pssm;
    require(stem && name.find_first_not_of(".0123456789") == std::string::npos, name);
    std::error_code error;
    const bool is_stream = is_standard_output(stem.value()) || is_other(stem.value(), error);
    const std::filesystem::path path = stem.value().string() + (is_stream ? "" : name);
    if (path != stem) profile.before_writing(path);
    Output out(path);
    out.write(content);
    out.finish();
  }

  const SearchRequest& request_;
  const Server& server_;
  DatabaseFacts no_facts_;  ///< only a checkpoint needs them
  Progress no_progress_{0};
  cli::ResultWriter writer_;
  bool has_started_ = false;
  bool is_whole_ = false;
};

/// A bad name should show before the search.
void check_outputs(const SearchRequest& request) {
  if (const std::optional<ProfileOptions>& profile = request.options.profile) {
    if (profile->msa) create_msa_folder(profile->msa->out);
    if (profile->out_pssm) Output::check(*profile->out_pssm);
    if (profile->out_ascii_pssm) Output::check(*profile->out_ascii_pssm);
  }
  Output::check(request.out);
}

void search_on(const Server& server, std::string body, Receiver& receiver) {
  constexpr std::chrono::seconds kPatience(60);  // a server that lives says "wait" all the time
  std::string unread;
  call_server(server.address, "/search", std::move(body), kPatience, [&](std::string_view bytes) {
    unread += bytes;
    unread.erase(0, for_each_field(unread, [&](auto name, auto content) { receiver.take(name, content); }));
  });
  if (!receiver.is_whole())
    fail(Fault::kEngine, "the answer of the server at {} ended early", server.address.text());
}

}  // namespace

bool ask_server(SearchRequest& request, const cli::ParsedFlags& flags, const World& world,
                std::optional<TemporaryFolder>& spool_folder) {
  const char* variable = std::getenv("SHARDBLAST_SERVER");
  if (!request.server && (variable == nullptr || *variable == '\0')) return false;
  const auto give_up = [&](const Error& reason) {
    if (request.server) fail(reason.fault(), "{}", reason.what());
    if (world.is_root()) cli::remark(fmt::format("searching without SHARDBLAST_SERVER: {}", reason.what()));
  };
  Server server;
  try {
    server = meet_server(request.server ? *request.server : variable, request, flags, world);
  } catch (const Error& reason) {
    give_up(reason);
    return false;
  }

  check_outputs(request);
  read_list(request);
  const std::uint64_t most = to_number<std::uint64_t>(require_field(server.info, "max_request")).value_or(0);
  TextInput queries(request.queries.file);
  std::string body = join_fields(write_request(request, flags)) +
                     field("stamp", require_field(server.info, "stamp")) +
                     field("queries", queries.ahead(most));
  if (body.size() > most) {
    give_up(
        Error(Fault::kInput, fmt::format("the request is over the server's -max_request of {} bytes", most)));
    if (request.queries.file == "-" || queries.is_pipe()) request.queries.file = spool(queries, spool_folder);
    return false;
  }
  Receiver receiver(request, flags, server);
  search_on(server, std::move(body), receiver);
  return true;
}

}  // namespace shardblast::serve
