#include "cluster/world.hpp"

#include <unistd.h>

#include <array>
#include <climits>
#include <utility>

#include "cluster/message.hpp"

namespace shardblast {

std::string World::host() {
  std::array<char, HOST_NAME_MAX + 1> name{};
  return ::gethostname(name.data(), name.size() - 1) == 0 ? name.data() : "an unnamed host";
}

std::vector<std::string> World::gather(std::string message) {
  std::vector<Parcel> own;
  own.push_back({.to = 0, .bytes = std::move(message)});
  std::vector<std::string> messages;
  for (Parcel& parcel : route(std::move(own))) messages.push_back(std::move(parcel.bytes));
  return messages;
}

std::vector<std::string> World::all_gather(std::string message) {
  return unpack<std::vector<std::string>>(broadcast(pack(gather(std::move(message)))));
}

std::uint64_t World::least(std::uint64_t value) {
  std::uint64_t complement = ~value;
  max({&complement, 1});
  return ~complement;
}

}  // namespace shardblast
