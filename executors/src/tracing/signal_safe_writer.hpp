#pragma once

#include <teacup/values/values.hpp>

#include <array>

namespace teacup {

/// Writes to standard error without a lock or an allocation, as a signal handler must.
class SignalSafeWriter {
 public:
  SignalSafeWriter() = default;
  SignalSafeWriter(const SignalSafeWriter&) = delete;
  SignalSafeWriter& operator=(const SignalSafeWriter&) = delete;
  ~SignalSafeWriter() { flush(); }

  SignalSafeWriter& operator<<(std::string_view words);
  SignalSafeWriter& operator<<(std::int64_t number);
  /// Writes the text with escapes, and cuts it short if it is long.
  SignalSafeWriter& quoted(std::string_view text);
  SignalSafeWriter& values(std::span<const Value> items);
  void flush();

 private:
  void value(const Value& item);
  template <class Range, class Write>
  void join(const Range& items, const Write& write);

  std::array<char, 512> buffer_{};
  std::size_t size_ = 0;
  int valuesLeft_ = 50;
};

}  // namespace teacup
