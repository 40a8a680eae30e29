#include "serve/searches.hpp"

#include <fcntl.h>

#include <set>
#include <utility>

#include "msa/files.hpp"
#include "shardblast/shardblast.hpp"
#include "support/temporary_folder.hpp"

namespace shardblast::serve {
namespace {

constexpr const char* kFieldsType = "application/octet-stream";

class CommandJob final : public Job {
 public:
  CommandJob(Fields fields, const Service& service, const Place& place)
      : Job(std::move(fields), service, place) {
    if (const std::string masks = describe_masks(request().filter); masks != service.masks)
      fail(Fault::kInput, "the search has {}, and the server {}", masks, service.masks);
    std::optional<ProfileOptions>& profile = request().options.profile;
    if (!profile || (!profile->out_pssm && !profile->out_ascii_pssm)) return;
    const std::filesystem::path& folder = profiles_.emplace().path();
    if (profile->out_pssm) profile->out_pssm = folder / "out_pssm:";
    if (profile->out_ascii_pssm) profile->out_ascii_pssm = folder / "out_ascii_pssm:";
  }

  std::uint64_t start(const ResultStart& start) override {
    add("header", start.header);
    return 0;
  }
  void notify(std::string_view message) override { add("notice", message); }
  void write(std::string_view text) override { add("text", text); }

  void take(const Msa& msa) override {
    for_each_msa_file(msa, options().profile.value().msa.value().msa_format,
                      [&](const std::string& name, const WriteText& write_text) {
                        std::string text;
                        write_text([&](std::string_view more) { text += more; });
                        add("msa:" + name, text);
                      });
  }

  void finish(std::string_view footer) override {
    if (profiles_) add_profiles(profiles_->path());
    add("footer", footer);
  }

  /// The fields that say to wait are also how a client is found to have gone.
  void send_to(const Send& send) {
    constexpr std::chrono::milliseconds kBeat(200);
    while (await(kBeat) != Stage::kDone) {
      if (!send(field("wait", ""))) return;
    }
    if (const std::optional<Error>& failure = error()) {
      send(field("error", fmt::format("{}{}", static_cast<int>(failure->fault()), failure->what())));
    } else {
      static_cast<void>(answer().send(answer().whole(), send));  // there is nobody to tell
    }
  }

 private:
  void add(std::string_view name, std::string_view content) { answer().append(field(name, content)); }

  /// In the order in which a search writes them to a pipe.
  void add_profiles(const std::filesystem::path& folder) {
    std::set<std::string> endings;
    for (const auto& entry : std::filesystem::directory_iterator(folder)) {
      const std::string name = entry.path().filename();
      if (const std::size_t colon = name.find(':'); colon != std::string::npos)
        endings.insert(name.substr(colon));
    }
    for (const std::string& ending : endings) {
      for (const std::string& name : {"out_pssm" + ending, "out_ascii_pssm" + ending}) {
        if (!exists(folder / name)) continue;
        const File file(folder / name, O_RDONLY, Fault::kOutput);
        std::string text;
        file.read_in_pieces(file.size(), [&](std::string_view piece) { text += piece; });
        add(name, text);
      }
    }
  }

  std::optional<TemporaryFolder> profiles_;
};

/// Lives as long as the client's connection.
struct Connection {
  Connection(std::shared_ptr<CommandJob> own, Place held) : job(std::move(own)), place(std::move(held)) {}
  Connection(const Connection&) = delete;
  Connection& operator=(const Connection&) = delete;
  ~Connection() { job->abandon(); }

  std::shared_ptr<CommandJob> job;
  Place place;
};

}  // namespace

Reply describe_service(const Service& service, JobQueue& queue) {
  const JobQueue::Counts counts = queue.counts();
  std::string files;
  for (const std::filesystem::path& file : service.files) files += file.string() + '\0';
  return {.type = kFieldsType,
          .body = join_fields({{"version", std::string(version())},
                               {"database", service.database},
                               {"stamp", service.stamp},
                               {"masks", service.masks},
                               {"taxonomy", stamp_taxonomy(service.taxonomy_folders)},
                               {"files", files},
                               {"max_request", std::to_string(service.max_request)},
                               {"waiting", std::to_string(counts.waiting)},
                               {"scans", std::to_string(counts.scans)},
                               {"searches", std::to_string(counts.searches)}})};
}

Reply answer_search(const Call& call, const Service& service, JobQueue& queue) {
  const Place place = queue.take_place();
  if (!place) {
    return {
        .status = 503,
        .body = fmt::format("it is busy with its -max_queue of {} requests; try again", service.max_queue)};
  }
  Fields fields = split_fields(call.read_body());
  if (require_field(fields, "stamp") != service.stamp)
    fail(Fault::kInput, "the request is for another database than {}", service.database);
  const auto job = std::make_shared<CommandJob>(std::move(fields), service, place);
  const auto connection = std::make_shared<Connection>(job, place);
  queue.push(job);
  return {.type = kFieldsType, .stream = [connection](const Send& send) { connection->job->send_to(send); }};
}

}  // namespace shardblast::serve
