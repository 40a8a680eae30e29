// The protocol of ColabFold's MSA server: a client submits sequences, polls its ticket, and downloads an
// archive.
#pragma once

#include <chrono>
#include <map>

#include "serve/queue.hpp"

namespace shardblast::serve {

class TicketJob;

/// Safe from many threads.
class MsaTickets {
 public:
  /// `notify` is told why a ticket failed, which the clients do not show.
  MsaTickets(const Service& service, JobQueue& queue, Notify notify)
      : service_(service), queue_(queue), notify_(std::move(notify)) {}

  /// Nothing if the call is not of this protocol.
  std::optional<Reply> answer(const Call& call);

 private:
  using Clock = std::chrono::steady_clock;
  struct Ticket {
    std::shared_ptr<TicketJob> job;
    Clock::time_point last_asked;
  };

  Reply submit(const Call& call, bool pairs);
  Reply report(const std::string& id, TicketJob& job, std::chrono::milliseconds patience = {}) const;
  Reply report_error(int status, const std::string& id, const std::string& cause) const;
  std::shared_ptr<TicketJob> find(const std::string& id);
  void forget_old();

  const Service& service_;
  JobQueue& queue_;
  Notify notify_;
  std::mutex mutex_;
  std::map<std::string, Ticket> tickets_;
};

}  // namespace shardblast::serve
