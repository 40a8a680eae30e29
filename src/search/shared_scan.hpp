#pragma once

#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "search/delivery.hpp"
#include "search/participant.hpp"

namespace shardblast {

/// Joins the participants' queries into one source, and parts the results again. A query's ordinal also says
/// whose it is until then.
class SharedScan final : public QuerySource {
 public:
  using MakeFormat = std::function<std::unique_ptr<Format>(const Participant&, const Notify&)>;

  explicit SharedScan(std::span<Participant* const> participants);

  /// Writes the headers, and adds to `settings` what the formats need.
  void open(Settings& settings, const MakeFormat& make_format);
  /// As QueryReader's.
  void limit_length(std::uint64_t letters);
  void notify_all(std::string_view message) const;
  void write(Delivery& delivery, std::span<const QueryHits> results) const;
  void take(Msa& msa) const;
  void finish() const;

  QueryBatch next(std::uint64_t most_letters, std::uint64_t most_queries) override;
  std::vector<std::string> take_warnings() override { return {}; }
  [[nodiscard]] std::uint64_t queries_read() const override { return queries_read_; }
  [[nodiscard]] std::optional<double> share_read() const override { return std::nullopt; }
  [[nodiscard]] std::optional<std::uint64_t> bytes_left() const override;

 private:
  struct Member {
    Participant* participant;
    std::unique_ptr<Format> format;
    std::unique_ptr<QueryReader> reader;  ///< none for a profile or an alignment
  };

  std::vector<Member> members_;
  std::size_t reading_ = 0;
  std::uint64_t queries_read_ = 0;
};

}  // namespace shardblast
