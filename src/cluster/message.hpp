// Flattens values, for messages between ranks and to hold them in little room: plain data, strings, vectors,
// optionals, and structs of those.
#pragma once

#include <boost/preprocessor/repetition/enum_params.hpp>
#include <boost/preprocessor/repetition/repeat_from_to.hpp>
#include <cstdint>
#include <cstring>
#include <stdexcept>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

namespace shardblast {

template <class T>
concept Flat = std::is_trivially_copyable_v<T>;

template <class T>
concept Resizable = requires(T& value) { value.resize(0); };

template <class T>
concept Optional = requires(T& value) {
  value.emplace();
  value.has_value();
};

// Boost.PFR does this from Boost 1.75 on; Debian 12 has 1.74.
struct AnyMember {
  template <class T>
  operator T() const;  // NOLINT(misc-explicit-constructor)
};

/// The most values that an aggregate can be made from.
template <class T, class... Members>
constexpr std::size_t member_count() {
  if constexpr (requires { T{Members{}..., AnyMember{}}; }) {
    return member_count<T, Members..., AnyMember>();
  } else {
    return sizeof...(Members);
  }
}

template <class T>
void visit_members(T& value, auto& visit) {
  static_assert(std::is_aggregate_v<T> && member_count<std::remove_const_t<T>>() < 32);
#define SHARDBLAST_BIND(unused, count, none)                         \
  if constexpr (member_count<std::remove_const_t<T>>() == (count)) { \
    auto& [BOOST_PP_ENUM_PARAMS(count, member)] = value;             \
    visit(BOOST_PP_ENUM_PARAMS(count, member));                      \
  }
  BOOST_PP_REPEAT_FROM_TO(1, 32, SHARDBLAST_BIND, )
#undef SHARDBLAST_BIND
}

/// Walks values, and has `Transfer` move each whole number and each flat piece.
template <class Transfer>
struct Archive : Transfer {
  template <class... Values>
  void operator()(Values&... values) {
    (visit(values), ...);
  }

  template <class Value>
  void visit(Value& value) {
    using T = std::remove_const_t<Value>;
    if constexpr (std::is_integral_v<T> || std::is_enum_v<T>) {
      this->number(value);
    } else if constexpr (Flat<T>) {
      this->piece(&value, sizeof value);
    } else if constexpr (Resizable<T>) {
      std::uint64_t size = value.size();
      this->number(size);
      if constexpr (!std::is_const_v<Value>) value.resize(size);
      if constexpr (Flat<typename T::value_type>) {
        if (size > 0) this->piece(value.data(), size * sizeof(typename T::value_type));
      } else {
        for (auto& element : value) visit(element);
      }
    } else if constexpr (Optional<T>) {
      bool has_value = value.has_value();
      this->number(has_value);
      if constexpr (!std::is_const_v<Value>) value = has_value ? T(std::in_place) : T();
      if (has_value) visit(*value);
    } else {
      visit_members(value, *this);
    }
  }
};

/// Numbers take a byte for each seven bits, with the sign lowest. Without `bytes`, it only counts.
struct Packing {
  char* bytes = nullptr;
  std::size_t filled = 0;

  void piece(const void* from, std::size_t count) {
    if (bytes != nullptr) std::memcpy(bytes + filled, from, count);
    filled += count;
  }
  void number(auto value) {
    const auto wide = static_cast<std::int64_t>(value);
    auto rest = static_cast<std::uint64_t>(wide) << 1 ^ static_cast<std::uint64_t>(wide >> 63);
    do {
      const auto byte = static_cast<std::uint8_t>(rest < 0x80 ? rest : rest | 0x80);
      piece(&byte, 1);
    } while ((rest >>= 7) != 0);
  }
};

struct Unpacking {
  std::string_view bytes;

  void piece(void* to, std::size_t count) {
    if (count > bytes.size()) throw std::length_error("a message between ranks ended early");
    std::memcpy(to, bytes.data(), count);
    bytes.remove_prefix(count);
  }
  template <class T>
  void number(T& value) {
    std::uint64_t bits = 0;
    std::uint8_t byte = 0x80;
    for (int shift = 0; byte >= 0x80 && shift < 64; shift += 7) {
      piece(&byte, 1);
      bits |= std::uint64_t{byte & 0x7FU} << shift;
    }
    value = static_cast<T>(bits >> 1 ^ (0 - (bits & 1)));
  }
};

template <class... Values>
std::string pack(const Values&... values) {
  Archive<Packing> counting;
  counting(values...);
  std::string bytes(counting.filled, '\0');
  Archive<Packing>{{bytes.data()}}(values...);
  return bytes;
}

template <class T>
T unpack(std::string_view bytes) {
  T value{};
  Archive<Unpacking>{{bytes}}(value);
  return value;
}

/// Values that were packed one by one, and joined end to end.
template <class T>
std::vector<T> unpack_all(std::string_view bytes) {
  std::vector<T> values;
  for (Archive<Unpacking> archive{{bytes}}; !archive.bytes.empty();) archive(values.emplace_back());
  return values;
}

}  // namespace shardblast
