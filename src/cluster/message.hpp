// Flattens values for messages between ranks: plain data, strings, vectors, optionals, and structs of those.
#pragma once

#include <boost/preprocessor/repetition/enum_params.hpp>
#include <boost/preprocessor/repetition/repeat_from_to.hpp>
#include <cstdint>
#include <cstring>
#include <stdexcept>
#include <string>
#include <string_view>
#include <type_traits>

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
  operator T() const;  // NOLINT(google-explicit-constructor)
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
  static_assert(std::is_aggregate_v<T> && member_count<T>() < 32);
#define SHARDBLAST_BIND(unused, count, none)             \
  if constexpr (member_count<T>() == (count)) {          \
    auto& [BOOST_PP_ENUM_PARAMS(count, member)] = value; \
    visit(BOOST_PP_ENUM_PARAMS(count, member));          \
  }
  BOOST_PP_REPEAT_FROM_TO(1, 32, SHARDBLAST_BIND, )
#undef SHARDBLAST_BIND
}

/// Walks a value, and has `Transfer` move each flat piece of it.
template <class Transfer>
class Archive {
 public:
  explicit Archive(Transfer transfer) : transfer_(transfer) {}

  template <class... Values>
  void operator()(Values&... values) {
    (visit(values), ...);
  }

 private:
  template <class T>
  void visit(T& value) {
    if constexpr (Flat<T>) {
      transfer_(&value, sizeof value);
    } else if constexpr (Resizable<T>) {
      std::uint64_t size = value.size();
      visit(size);
      if (size != value.size()) value.resize(size);
      if constexpr (Flat<typename T::value_type>) {
        if (size > 0) transfer_(value.data(), size * sizeof(typename T::value_type));
      } else {
        for (auto& element : value) visit(element);
      }
    } else if constexpr (Optional<T>) {
      bool has_value = value.has_value();
      visit(has_value);
      if (has_value) visit(value ? *value : value.emplace());
    } else {
      visit_members(value, *this);
    }
  }

  Transfer transfer_;
};

template <class T>
std::string pack(T value) {
  std::string bytes;
  Archive([&](const void* piece, std::size_t size) { bytes.append(static_cast<const char*>(piece), size); })(
      value);
  return bytes;
}

template <class T>
T unpack(std::string_view bytes) {
  T value{};
  Archive([&](void* piece, std::size_t size) {
    if (size > bytes.size()) throw std::length_error("a message between ranks ended early");
    std::memcpy(piece, bytes.data(), size);
    bytes.remove_prefix(size);
  })(value);
  return value;
}

}  // namespace shardblast
