#pragma once

#include <teacup/streams/detail/rows.hpp>

// To make a Value of a struct or a pair takes several allocations, which is far more than a look-up costs. So a
// combiner finds such a key by its bytes, and makes the Value only when the key is new.
namespace teacup::streams::detail {

/// Returns whether the type holds only numbers and strings, in a shape that is fixed.
template <class T>
constexpr bool isPackable() {
  if constexpr (std::is_arithmetic_v<T> || std::is_enum_v<T> || IsText<T>) {
    return true;
  } else if constexpr (teacup::detail::kIsA<T, std::optional>) {
    return isPackable<typename T::value_type>();
  } else if constexpr (teacup::detail::IsDeclared<T>) {
    const auto arePackable = [](const auto&... members) {
      return (isPackable<std::remove_cvref_t<decltype(std::declval<T>().*members.pointer)>>() && ...);
    };
    return std::apply(arePackable, teacup::detail::kDeclarationOf<T>.members);
  } else if constexpr (teacup::detail::IsTupleLike<T>) {
    return []<std::size_t... kPlaces>(std::index_sequence<kPlaces...>) {
      return (isPackable<std::remove_cvref_t<std::tuple_element_t<kPlaces, T>>>() && ...);
    }(std::make_index_sequence<std::tuple_size_v<T>>());
  } else {
    return false;
  }
}

/// Turns keys of one type into bytes, which are equal just if the keys' values are.
class KeyPacker {
 public:
  /// The result is valid until the next call.
  template <class Key>
  std::string_view pack(const Key& key) {
    size_ = 0;
    add(key);
    return {bytes_.data(), size_};
  }

 private:
  template <class T>
  void add(const T& part) {
    if constexpr (std::floating_point<T>) {
      addNumber(static_cast<double>(part));
    } else if constexpr (std::is_arithmetic_v<T> || std::is_enum_v<T>) {
      addNumber(part);
    } else if constexpr (IsText<T>) {
      addText(part);
    } else if constexpr (teacup::detail::kIsA<T, std::optional>) {
      addNumber(part.has_value());
      if (part) add(*part);
    } else if constexpr (teacup::detail::IsDeclared<T>) {
      teacup::detail::forEachMember<T>([&](std::string_view, auto pointer) { add(part.*pointer); });
    } else {
      std::apply([&](const auto&... each) { (add(each), ...); }, part);
    }
  }
  template <class Number>
  void addNumber(Number number) {
    std::memcpy(extendBy(sizeof number), &number, sizeof number);
  }
  // The length mostly takes one byte, so that many packed keys fit inside a Value.
  void addText(std::string_view text) {
    addNumber(static_cast<std::uint8_t>(std::min<std::size_t>(text.size(), UINT8_MAX)));
    if (text.size() >= UINT8_MAX) addNumber(text.size());
    text.copy(extendBy(text.size()), text.size());
  }
  char* extendBy(std::size_t count) {
    const std::size_t start = size_;
    size_ += count;
    if (size_ > bytes_.size()) bytes_.resize(2 * size_);
    return bytes_.data() + start;
  }

  std::string bytes_;
  std::size_t size_ = 0;
};

}  // namespace teacup::streams::detail
