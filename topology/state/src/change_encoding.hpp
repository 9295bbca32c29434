#pragma once

#include <teacup/state/state_provider.hpp>

// In a message between tasks, a change of state is three values: its key, whether it puts, and what it puts.
namespace teacup {

inline constexpr std::size_t kValuesOfChange = 3;

/// `value` is null for a removal.
inline void appendChange(ValueList& message, Value key, const Value* value) {
  message.push_back(std::move(key));
  message.emplace_back(value != nullptr);
  message.push_back(value != nullptr ? *value : Value());
}

/// Reads the change at the front of `values`.
inline StateChange readChange(std::span<const Value> values) {
  if (!values[1].asBool()) return {values[0], std::nullopt};
  return {values[0], values[2]};
}

}  // namespace teacup
