// Flattens values for messages between ranks. A struct that owns memory lists its members in a function
// `void members(Struct&, auto& visit)`.
#pragma once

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
    } else {
      members(value, *this);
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
