// What a new database is made of.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "database/description.hpp"
#include "sequence/sequence_reader.hpp"
#include "shardblast/options.hpp"

namespace shardblast {

class Database;

class Records {
 public:
  virtual ~Records() = default;

  /// Moves to the next record, once the letters of the last have all been read. False at the end.
  virtual bool next() = 0;
  /// Appends at most `most` of the record's letters, and returns how many: fewer than `most` at its end.
  virtual std::size_t read_letters(std::vector<Letter>& letters, std::size_t most) = 0;
  /// Once for each record.
  virtual void describe(Description& description) = 0;
  /// For messages.
  [[nodiscard]] virtual std::string place() const = 0;

  /// Appends all of a protein.
  std::size_t read_protein(std::vector<Letter>& letters);
  /// For a record that has no letters, and is left out.
  void warn_of_empty(const Description& description, const Notify& notify);

 private:
  std::uint64_t empty_records_ = 0;
};

struct SequenceFiles {
  std::vector<std::filesystem::path> paths;
  Molecule molecule = Molecule::kProtein;
  LetterCase letter_case = LetterCase::kDrop;
  Notify notify = [](std::string_view) {};
  /// Called for each record, with its title. It may add taxa.
  std::function<void(Description&)> describe = [](Description&) {};
};

std::unique_ptr<Records> records_of(SequenceFiles files);
/// Those that its alias files leave. It must outlive them.
std::unique_ptr<Records> records_of(const Database& database);

}  // namespace shardblast
