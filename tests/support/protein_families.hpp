#pragma once

#include <string>
#include <utility>
#include <vector>

#include "sequence/alphabet.hpp"
#include "tests/support/files.hpp"
#include "tests/support/random_sequences.hpp"

namespace shardblast::testing {

struct Families {
  std::vector<Record> queries;
  std::vector<Record> subjects;
};

/// A query for each of `sizes`, and that many relatives of it, shuffled. Relatives differ in length, so that
/// E-values and scores order them differently. Some have two copies of the query, some a region of low
/// complexity, and some are exact duplicates, which tie. None is near-identical with its query.
inline Families make_families(std::uint64_t seed, const std::vector<std::size_t>& sizes) {
  RandomSequences random(seed);
  Families families;
  for (const std::size_t size : sizes) {
    const Sequence query = random.make(random.between(70, 130));
    const std::string name = "q" + std::to_string(families.queries.size());
    families.queries.push_back({name, decode(query)});
    const auto relative = [&] { return random.mutate(query, random.between(25, 55), 2); };
    Sequence subject;
    for (std::size_t member = 0; member < size; ++member) {
      if (member % 4 != 1) {
        subject = concatenate({random.make(random.below(30)), relative(), random.make(random.below(150))});
      }
      if (member % 8 == 2) subject = concatenate({subject, relative()});
      if (member % 8 == 3) subject.insert(subject.begin() + 50, 11, residue('Q'));
      families.subjects.push_back({name + "_" + std::to_string(member), decode(subject)});
    }
  }
  for (std::size_t left = families.subjects.size(); left > 1; --left)
    std::swap(families.subjects[left - 1], families.subjects[random.below(left)]);
  return families;
}

}  // namespace shardblast::testing
