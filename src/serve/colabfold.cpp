#include "serve/colabfold.hpp"

#include <algorithm>
#include <chrono>
#include <map>
#include <nlohmann/json.hpp>
#include <random>
#include <utility>

#include "msa/formats.hpp"
#include "sequence/sequence_reader.hpp"
#include "sequence/word_lines.hpp"
#include "serve/tar_gz.hpp"

namespace shardblast::serve {
namespace {

struct NamedChain {
  std::string name;
  std::vector<Letter> letters;

  bool operator==(const NamedChain&) const = default;
  [[nodiscard]] std::string fasta() const { return fmt::format(">{}\n{}\n", name, decode(letters)); }
};

struct Submission {
  bool pairs = false;
  std::string mode;
  std::vector<NamedChain> chains;

  bool operator==(const Submission&) const = default;
};

Submission read_submission(const Fields& form, bool pairs) {
  constexpr std::size_t kMostChains = 1000;
  Submission submission{pairs, require_field(form, "mode")};
  const std::string_view modes =
      pairs ? "pairgreedy paircomplete pairgreedy-env paircomplete-env" : "all env nofilter env-nofilter";
  if (std::ranges::count(split(modes), submission.mode) == 0)
    fail(Fault::kInput, "the mode cannot be {}; it is one of: {}", shown(submission.mode), modes);
  SequenceReader reader({"q", require_field(form, "q")}, Molecule::kProtein, LetterCase::kDrop);
  for (std::size_t letters = 0; reader.next_record();) {
    NamedChain& chain = submission.chains.emplace_back(NamedChain{std::string(identifier(reader.title()))});
    letters += reader.read_record(chain.letters, kLongestProtein);
    if (chain.name.empty() || chain.letters.empty())
      fail(Fault::kInput, "{}: a sequence needs a name and letters", reader.place());
    if (submission.chains.size() > kMostChains || letters > kLongestProtein)
      fail(Fault::kInput, "a ticket takes at most {} sequences and {} letters", kMostChains, kLongestProtein);
  }
  if (submission.chains.empty()) fail(Fault::kInput, "q holds no sequences");
  // A predictor needs a column for each letter that it sent.
  if (const auto strays = reader.take_warning()) fail(Fault::kInput, "q is not all residues ({})", *strays);
  return submission;
}

/// As the msa command. Chains that are to be paired are one complex.
Fields request_of(const Submission& submission) {
  Fields fields{{"command", "msa"}};
  std::string& queries = fields["queries"];
  for (const NamedChain& chain : submission.chains) {
    queries +=
        submission.pairs ? (queries.empty() ? ">complex\n" : ":") + decode(chain.letters) : chain.fasta();
  }
  if (submission.mode.starts_with("paircomplete")) fields["-pairing"] = "complete";
  if (submission.mode.ends_with("nofilter")) fields["-max_identity"] = "100";
  return fields;
}

Reply json_reply(int status, const nlohmann::json& json) {
  return {status, "application/json", json.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace)};
}

std::string new_ticket_id() {
  std::random_device random;
  return fmt::format("{:08x}{:08x}{:08x}{:08x}", random(), random(), random(), random());
}

/// Its answer has a block of A3M for each sequence, which ends in a NUL.
class TicketJob final : public Job {
 public:
  TicketJob(Submission submission, const Service& service, Place place)
      : Job(request_of(submission), service, std::move(place)),
        submission_(std::move(submission)),
        blocks_(submission_.chains.size()) {}

  [[nodiscard]] const Submission& submission() const { return submission_; }
  void notify(std::string_view /*message*/) override {}
  void write(std::string_view /*table*/) override {}
  void finish(std::string_view /*footer*/) override {}

  void take(const Msa& msa) override {
    std::string block;
    const TakeText append = [&](std::string_view text) { block += text; };
    if (!submission_.pairs) {
      write_a3m(msa, append);
      blocks_.at(msa.ordinal) = answer().append(block + '\0');
      return;
    }
    for (std::size_t at = 0; at < blocks_.size(); ++at) {
      const NamedChain& chain = submission_.chains[at];
      block = chain.fasta();
      // Equal chains were searched once.
      write_paired_rows(
          msa, std::ranges::find(msa.chains, chain.letters, &MsaChain::query) - msa.chains.begin(), append);
      blocks_[at] = answer().append(block + '\0');
    }
  }

  /// All rows are in the first file. There is no environmental database, and there are no templates.
  void send_archive(const Send& send) {
    TarGz archive(send);
    archive.start_file(submission_.pairs ? "pair.a3m" : "uniref.a3m", answer().whole().size);
    for (const Answer::Part block : blocks_)
      TarGz::check(answer().send(block, [&](std::string_view bytes) { return archive.write(bytes); }));
    if (submission_.mode.starts_with("env")) {
      std::string queries;
      for (const NamedChain& chain : submission_.chains) queries += chain.fasta() + '\0';
      archive.start_file("bfd.mgnify30.metaeuk30.smag30.a3m", queries.size());
      TarGz::check(archive.write(queries));
    }
    if (!submission_.pairs) archive.start_file("pdb70.m8", 0);
    archive.finish();
  }

 private:
  Submission submission_;
  std::vector<Answer::Part> blocks_;
};

class MsaTickets {
 public:
  MsaTickets(const Service& service, JobQueue& queue, Notify notify)
      : service_(service), queue_(queue), notify_(std::move(notify)) {}

  Reply answer(const Call& call);
  void sweep() {
    const std::scoped_lock lock(mutex_);
    forget_old();
  }

 private:
  using Clock = std::chrono::steady_clock;
  struct Ticket {
    std::shared_ptr<TicketJob> job;
    Clock::time_point last_asked;
    bool is_downloaded = false;
  };

  Reply submit(const Call& call, bool pairs);
  Reply report(const std::string& id, TicketJob& job, std::chrono::milliseconds patience = {}) const;
  Reply report_error(int status, const std::string& id, const std::string& cause) const;
  std::shared_ptr<TicketJob> find(const std::string& id, bool downloads);
  void forget_old();

  const Service& service_;
  JobQueue& queue_;
  Notify notify_;
  std::mutex mutex_;
  std::map<std::string, Ticket> tickets_;
};

Reply MsaTickets::answer(const Call& call) {
  constexpr std::string_view kTicket = "/ticket/";
  constexpr std::string_view kDownload = "/result/download/";
  if (call.method == "POST") {
    if (call.path != "/ticket/msa" && call.path != "/ticket/pair") return no_such_path();
    try {
      return submit(call, call.path == "/ticket/pair");
    } catch (const Error& error) {
      return report_error(400, "", error.what());
    }
  }
  const bool downloads = call.path.starts_with(kDownload);
  if (!downloads && !call.path.starts_with(kTicket)) return no_such_path();
  const std::string id(call.path.substr(downloads ? kDownload.size() : kTicket.size()));
  const std::shared_ptr<TicketJob> job = find(id, downloads);
  if (!job) return report_error(404, id, fmt::format("the ticket {} is unknown, or has expired", shown(id)));
  if (!downloads) return report(id, *job);
  if (job->await({}) != Job::Stage::kDone || job->error())
    return report_error(409, id, "the ticket is not complete");
  return Reply{.type = "application/octet-stream",
               .stream = [job](const Send& send) { job->send_archive(send); }};
}

Reply MsaTickets::submit(const Call& call, bool pairs) {
  constexpr std::uint64_t kLargestForm = 1 << 20;
  // A client that is told to wait sleeps for 5 s at least, and one that hears nothing for 6 s asks again.
  constexpr std::chrono::milliseconds kPatience(2000);
  if (call.body_bytes > kLargestForm)
    return report_error(413, "", fmt::format("a ticket takes at most {} bytes", kLargestForm));
  Submission submission = read_submission(parse_form(call.read_body()), pairs);

  std::unique_lock lock(mutex_);
  forget_old();
  for (auto& [id, ticket] : tickets_) {
    if (!ticket.job->is_wanted() || ticket.job->submission() != submission) continue;
    ticket.last_asked = Clock::now();
    return report(id, *ticket.job);
  }
  Place place = queue_.take_place();
  if (!place) return json_reply(429, {{"status", "RATELIMIT"}});
  const auto job = std::make_shared<TicketJob>(std::move(submission), service_, std::move(place));
  const std::string id = new_ticket_id();
  tickets_[id] = {job, Clock::now()};
  lock.unlock();
  queue_.push(job);
  return report(id, *job, kPatience);
}

Reply MsaTickets::report(const std::string& id, TicketJob& job, std::chrono::milliseconds patience) const {
  const Job::Stage stage = job.await(patience);
  if (stage != Job::Stage::kDone)
    return json_reply(200, {{"id", id}, {"status", stage == Job::Stage::kWaiting ? "PENDING" : "RUNNING"}});
  if (const std::optional<Error>& error = job.error()) return report_error(200, id, error->what());
  return json_reply(200, {{"id", id}, {"status", "COMPLETE"}});
}

Reply MsaTickets::report_error(int status, const std::string& id, const std::string& cause) const {
  notify_("an MSA client was refused: " + cause);
  return json_reply(status, {{"id", id}, {"status", "ERROR"}, {"error", cause}});
}

std::shared_ptr<TicketJob> MsaTickets::find(const std::string& id, bool downloads) {
  const std::scoped_lock lock(mutex_);
  forget_old();
  const auto found = tickets_.find(id);
  if (found == tickets_.end()) return nullptr;
  found->second.last_asked = Clock::now();
  if (downloads) found->second.is_downloaded = true;
  return found->second.job;
}

/// A client that is still there asks every 10 s.
void MsaTickets::forget_old() {
  constexpr std::chrono::minutes kLifetime(10);
  constexpr std::size_t kMostFinished = 256;
  std::erase_if(tickets_, [&, now = Clock::now()](const auto& entry) {
    const bool has_expired = now - entry.second.last_asked > kLifetime;
    if (has_expired) entry.second.job->abandon();
    return has_expired;
  });
  // Those that nobody waits for go first.
  std::multimap<std::pair<bool, Clock::time_point>, std::string> finished;
  std::uint64_t bytes = 0;
  for (const auto& [id, ticket] : tickets_) {
    if (ticket.job->await({}) != Job::Stage::kDone) continue;
    finished.emplace(std::pair(!ticket.is_downloaded, ticket.last_asked), id);
    bytes += ticket.job->answer_bytes();
  }
  for (; finished.size() > kMostFinished || bytes > service_.max_answer; finished.erase(finished.begin()))
    bytes -= tickets_.extract(finished.begin()->second).mapped().job->answer_bytes();
}

}  // namespace

ColabFold make_colabfold(const Service& service, JobQueue& queue, Notify notify) {
  const auto tickets = std::make_shared<MsaTickets>(service, queue, std::move(notify));
  return {std::bind_front(&MsaTickets::answer, tickets), std::bind_front(&MsaTickets::sweep, tickets)};
}

}  // namespace shardblast::serve
