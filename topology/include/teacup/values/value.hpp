#pragma once

#include <atomic>
#include <bit>
#include <compare>
#include <concepts>
#include <cstdint>
#include <cstring>
#include <iosfwd>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <typeinfo>
#include <vector>

namespace teacup {

class Value;
/// The content of a binary value.
using Bytes = std::vector<std::uint8_t>;
/// The content of a list.
using ValueList = std::vector<Value>;
/// The content of a map.
using ValueMap = std::map<std::string, Value, std::less<>>;

namespace detail {

/// structs.hpp defines this.
template <class T>
struct Codec;
/// How a struct is written: as a map of its members, the same without those that are blank, or as a list.
enum class Form { Named, Key, InTransit };

template <class T>
concept IsDeclared = requires { teacupMembers(std::type_identity<T>()); };
/// A struct that somebody may take for a value, although TEACUP_STRUCT has not declared it.
template <class T>
concept IsUndeclared = std::is_class_v<T> && std::is_aggregate_v<T> && !std::is_convertible_v<const T&, Value> &&
                       !requires(T items) { items.begin(); };

template <class... Types>
constexpr void refuseUndeclared() {
  static_assert(sizeof...(Types) == 0,
                "this type cannot be a teacup::Value yet: after the struct, in its namespace, write "
                "TEACUP_STRUCT(Name, member1, member2); with each of its members");
}

}  // namespace detail

/// One immutable field of a tuple. Numbers and strings of up to 22 bytes are stored in place; anything larger is
/// shared between copies. Strings and bytes of up to 4 KiB reuse the memory of those that the thread has dropped.
/// Any thread may read or copy a value. A read of the wrong type throws teacup::Error.
class Value {
 public:
  enum class Type : std::uint8_t { Null, Bool, Long, Double, String, Binary, List, Map, Opaque };

  /// A string up to this long is kept inside the value.
  static constexpr std::size_t kInlineBytes = 22;
  /// Lists and maps nest at most this deep.
  static constexpr int kMaxDepth = 64;

  Value() = default;
  ///@{
  /// A null `const char*` gives null.
  Value(std::nullptr_t) {}
  template <std::same_as<bool> Bool>
  Value(Bool flag) : words_{flag ? 1U : 0U, 0, tagOf(Type::Bool)} {}
  /// Throws for an unsigned number above the range of int64.
  template <std::integral Integer>
    requires(!std::same_as<Integer, bool>)
  Value(Integer number) : words_{static_cast<std::uint64_t>(number), 0, tagOf(Type::Long)} {
    if constexpr (std::is_unsigned_v<Integer> && sizeof(Integer) >= 8) {
      if (number >> 63 != 0) throwTooLarge(number);
    }
  }
  template <std::floating_point Real>
  Value(Real number) : words_{std::bit_cast<std::uint64_t>(static_cast<double>(number)), 0, tagOf(Type::Double)} {}
  [[gnu::always_inline]] Value(std::string_view text) {
    if (text.size() <= kInlineBytes) {
      pack(text.data(), text.size());
    } else {
      shareBytes(Type::String, text.data(), text.size());
    }
  }
  Value(const std::string& text) : Value(std::string_view(text)) {}
  Value(const char* text) : Value(text == nullptr ? Value() : Value(std::string_view(text))) {}
  Value(const Bytes& bytes) { shareBytes(Type::Binary, bytes.data(), bytes.size()); }
  Value(ValueList items);
  Value(ValueMap entries);
  ///@}
  /// A struct that TEACUP_STRUCT has declared becomes a map of its members.
  template <detail::IsDeclared Struct>
  Value(const Struct& from) : Value(of(from)) {}
  /// Converts any type that such a struct may hold, such as a container of them. It needs
  /// <teacup/values/structs.hpp>.
  template <class T>
  static Value of(const T& from) {
    return detail::Codec<T>::encode(from, detail::Form::Named);
  }

  /// Makes a list from a braced list. (`ValueList{list}` would copy the list instead of nesting it.)
  static Value list(std::initializer_list<Value> items) { return {ValueList(items)}; }
  /// Wraps any C++ object. The value compares and hashes by identity, and cannot leave its worker.
  template <class T>
  static Value opaque(std::shared_ptr<T> object) {
    return makeOpaque(std::const_pointer_cast<std::remove_const_t<T>>(std::move(object)), typeid(T));
  }

  ///@{
  /// A copy is cheap: it shares what does not fit inside the value.
  Value(const Value& other) noexcept : words_{other.words_[0], other.words_[1], other.words_[2]} {
    if (isShared()) node()->references.fetch_add(1, std::memory_order_relaxed);
  }
  Value(Value&& other) noexcept : words_{other.words_[0], other.words_[1], other.words_[2]} { other.words_[2] = 0; }
  // NOLINTNEXTLINE(bugprone-unhandled-self-assignment): the new reference is added before the old one goes
  [[gnu::always_inline]] Value& operator=(const Value& other) noexcept {
    if (other.isShared()) other.node()->references.fetch_add(1, std::memory_order_relaxed);
    replaceWith(other.words_[0], other.words_[1], other.words_[2]);
    return *this;
  }
  [[gnu::always_inline]] Value& operator=(Value&& other) noexcept {
    const std::uint64_t tag = other.words_[2];
    other.words_[2] = 0;
    replaceWith(other.words_[0], other.words_[1], tag);
    return *this;
  }
  ///@}
  [[gnu::always_inline]] ~Value() {
    if (isShared()) release();
  }

  Type type() const { return static_cast<Type>(words_[2] >> 56 & 0x7F); }
  bool isNull() const { return type() == Type::Null; }
  bool is(Type wanted) const { return type() == wanted; }

  ///@{
  /// Any other type throws teacup::Error.
  bool asBool() const { return expect(Type::Bool).words_[0] != 0; }
  std::int64_t asLong() const { return static_cast<std::int64_t>(expect(Type::Long).words_[0]); }
  ///@}
  /// Reads an integer too.
  double asDouble() const {
    return is(Type::Long) ? static_cast<double>(asLong()) : std::bit_cast<double>(expect(Type::Double).words_[0]);
  }
  /// The view is valid while this Value object stays where it is.
  std::string_view asString() const { return expect(Type::String).rawBytes(); }
  ///@{
  /// The result is valid while the value lives. Any other type throws teacup::Error.
  std::span<const std::uint8_t> asBytes() const;
  const ValueList& asList() const;
  const ValueMap& asMap() const;
  ///@}
  /// Reverses of(). A value that does not fit throws teacup::Error, which names the member.
  template <class T>
  T as() const {
    return detail::Codec<T>::decode(*this);
  }
  /// Returns the object that opaque() was given.
  template <class T>
  std::shared_ptr<T> asOpaque() const {
    return std::static_pointer_cast<T>(opaqueObject(typeid(T)));
  }

  /// Returns the entry of a map, or null if there is none.
  const Value& operator[](std::string_view key) const;
  /// Returns whether this is, or holds, an opaque object.
  bool holdsOpaque() const { return isShared() && node()->holdsOpaque; }

  /// This hash is for hash tables. Groupings use javaHashCode().
  std::size_t hash() const {
    if (isShared()) return hashShared();
    if (isNull()) return 0;
    return mixHash(words_[0], mixHash(words_[1], words_[2]));
  }
  /// Returns the hash that a value of this string has, and allocates nothing.
  static std::size_t hashOf(std::string_view text) {
    return text.size() <= kInlineBytes ? Value(text).hash() : hashBytes(text);
  }
  /// Returns text like JSON, for people to read. Past `limit` bytes it ends in an ellipsis.
  std::string toString(std::size_t limit = std::string::npos) const;

  /// Values of different types differ, and doubles compare as Java's Double.equals does.
  [[gnu::always_inline]] friend bool operator==(const Value& a, const Value& b) {
    if (a.words_[2] != b.words_[2]) return false;
    if (a.isShared()) return std::is_eq(a <=> b);
    return a.isNull() || (a.words_[0] == b.words_[0] && a.words_[1] == b.words_[1]);
  }
  friend std::strong_ordering operator<=>(const Value& a, const Value& b) { return a.compare(b); }

 private:
  friend struct ValueAccess;
  static_assert(std::endian::native == std::endian::little);

  struct Node {
    std::atomic<std::uint32_t> references{1};  // The last release, acquire-release, frees the node.
    std::uint16_t depth = 0;
    bool holdsOpaque = false;
  };
  template <class Content>
  struct NodeOf;

  static constexpr std::uint64_t kShared = std::uint64_t{1} << 63;
  static constexpr std::uint64_t tagOf(Type type) { return static_cast<std::uint64_t>(type) << 56; }

  bool isShared() const { return (words_[2] & kShared) != 0; }
  Node* node() const { return std::bit_cast<Node*>(words_[0]); }
  // The words come by value, since they may be those of an item that the release frees.
  [[gnu::always_inline]] void replaceWith(std::uint64_t first, std::uint64_t second, std::uint64_t third) {
    if (isShared()) release();
    words_[0] = first;
    words_[1] = second;
    words_[2] = third;
  }
  const Value& expect(Type wanted) const {
    if (type() != wanted) [[unlikely]] {
      throwWrongType(wanted);
    }
    return *this;
  }
  std::string_view rawBytes() const {
    if (isShared()) return {reinterpret_cast<const char*>(node() + 1), words_[1]};
    return {reinterpret_cast<const char*>(words_), words_[2] >> 48 & 0xFF};
  }

  template <class Word>
  static std::uint64_t load(const char* from) {
    Word word;
    std::memcpy(&word, from, sizeof word);
    return word;
  }
  // Builds whole zero-padded words in registers: narrow stores would stall the wide loads that copy the value next.
  [[gnu::always_inline]] void pack(const char* text, std::size_t size) {
    std::uint64_t first = 0;
    std::uint64_t second = 0;
    std::uint64_t third = 0;
    if (size > 8) {
      first = load<std::uint64_t>(text);
      const std::uint64_t tail = load<std::uint64_t>(text + size - 8);
      second = size > 16 ? load<std::uint64_t>(text + 8) : tail >> 8 * (16 - size);
      if (size > 16) third = tail >> 8 * (24 - size);
    } else if (size >= 4) {
      first = load<std::uint32_t>(text) | load<std::uint32_t>(text + size - 4) << 8 * (size - 4);
    } else if (size > 0) {
      first = load<std::uint8_t>(text) | load<std::uint8_t>(text + size / 2) << 8 * (size / 2) |
              load<std::uint8_t>(text + size - 1) << 8 * (size - 1);
    }
    words_[0] = first;
    words_[1] = second;
    words_[2] = third | size << 48 | tagOf(Type::String);
  }

  static std::uint64_t mixHash(std::uint64_t a, std::uint64_t b) {
    const auto product = static_cast<__uint128_t>(a ^ 0x9E3779B97F4A7C15) * (b ^ 0xD6E8FEB86659FD93);
    return static_cast<std::uint64_t>(product) ^ static_cast<std::uint64_t>(product >> 64);
  }
  std::size_t hashShared() const;
  static std::size_t hashBytes(std::string_view bytes);

  void share(Type type, Node* node, std::size_t size = 0);
  void shareBytes(Type type, const void* bytes, std::size_t size);
  template <class Content>
  void shareContainer(Type type, Content content);
  void release() noexcept;
  void deleteObject() noexcept;
  static Value makeOpaque(std::shared_ptr<void> object, const std::type_info& type);
  std::shared_ptr<void> opaqueObject(const std::type_info& type) const;
  const void* identity() const;
  std::strong_ordering compare(const Value& other) const;
  [[noreturn]] void throwWrongType(Type wanted) const;
  [[noreturn]] static void throwTooLarge(std::uint64_t number);

  // In place: 22 bytes, a length and a tag. Shared: a Node, the bytes that it holds, and the tag with kShared.
  std::uint64_t words_[3] = {};
};

/// Makes a list of the items of any range.
template <class Range>
Value listOf(const Range& items) {
  return ValueList(items.begin(), items.end());
}

/// Names a type for a message, as in "a string" or "an integer".
std::string_view describe(Value::Type type);
std::ostream& operator<<(std::ostream& out, const Value& value);

}  // namespace teacup

template <>
struct std::hash<teacup::Value> {
  std::size_t operator()(const teacup::Value& value) const { return value.hash(); }
};
