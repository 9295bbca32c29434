#pragma once

#include <teacup/values/value.hpp>

#include <algorithm>
#include <utility>

namespace teacup {

class Values;

/// The values of one tuple, borrowed for the length of a call: a braced list, Values or a ValueList.
class ValuesView : public std::span<const Value> {
 public:
  ValuesView() = default;
  ///@{
  /// A view refers to the values without copying them.
  ValuesView(std::initializer_list<Value> values) : span(values.begin(), values.size()) {}
  ValuesView(const ValueList& values) : span(values) {}
  ValuesView(const Values& values);
  explicit ValuesView(std::span<const Value> values) : span(values) {}
  ///@}
  ///@{
  /// These exist only to give a clear compile error for a struct that lacks TEACUP_STRUCT.
  template <detail::IsUndeclared Struct>
  ValuesView(std::initializer_list<Struct>) {
    detail::refuseUndeclared<Struct>();
  }
  template <class... Items>
    requires(sizeof...(Items) > 1 && (detail::IsUndeclared<Items> || ...))
  ValuesView(const Items&...) {
    detail::refuseUndeclared<Items...>();
  }
  ///@}
  /// Returns text such as `[1, "a"]`, cut after about `limit` bytes.
  std::string toString(std::size_t limit = std::string::npos) const;
};

/// The values of one tuple. Up to four are stored in place.
class Values {
 public:
  using value_type = Value;
  using const_iterator = const Value*;

  Values() {}  // NOLINT(modernize-use-equals-default): the union needs a body
  Values(std::initializer_list<Value> values) { append(values); }
  explicit Values(ValuesView values) { append(values); }
  explicit Values(const ValueList& values) { append(values); }
  Values(const Values& other) { append(other); }
  Values(Values&& other) noexcept { take(other); }
  Values& operator=(Values other) noexcept {
    reset();
    take(other);
    return *this;
  }
  ///@{
  /// These exist only to give a clear compile error for a struct that lacks TEACUP_STRUCT.
  template <detail::IsUndeclared Struct>
  Values(std::initializer_list<Struct>) {
    detail::refuseUndeclared<Struct>();
  }
  template <class... Items>
    requires(sizeof...(Items) > 1 && (detail::IsUndeclared<Items> || ...))
  Values(const Items&...) {
    detail::refuseUndeclared<Items...>();
  }
  ///@}
  ~Values() { reset(); }

  std::size_t size() const { return size_; }
  bool empty() const { return size_ == 0; }
  const Value& operator[](std::size_t index) const { return data_[index]; }
  Value& operator[](std::size_t index) { return data_[index]; }
  const Value* begin() const { return data_; }
  const Value* end() const { return data_ + size_; }

  void push_back(Value value) {
    if (size_ == capacity_) [[unlikely]] {
      grow();
    }
    Value* const slot = data_ + size_;
    ++size_;
    new (slot) Value(std::move(value));
  }
  /// Drops the values, and keeps their storage.
  void clear() {
    const std::uint32_t count = size_;
    size_ = 0;
    std::destroy_n(data_, count);
  }

  std::string toString(std::size_t limit = std::string::npos) const { return ValuesView(*this).toString(limit); }

  friend bool operator==(const Values& a, const Values& b) {
    return std::equal(a.begin(), a.end(), b.begin(), b.end());
  }
  friend std::strong_ordering operator<=>(const Values& a, const Values& b) {
    return std::lexicographical_compare_three_way(a.begin(), a.end(), b.begin(), b.end());
  }

 private:
  friend struct ValueAccess;
  static constexpr std::uint32_t kInPlace = 4;

  void append(ValuesView values);
  void take(Values& other) noexcept;
  void reset() noexcept;
  void grow();

  Value* data_ = inPlace_;
  std::uint32_t size_ = 0;
  std::uint32_t capacity_ = kInPlace;
  union {
    Value inPlace_[kInPlace];
  };
};

inline ValuesView::ValuesView(const Values& values) : span(values.begin(), values.size()) {}

std::ostream& operator<<(std::ostream& out, const Values& values);

}  // namespace teacup
