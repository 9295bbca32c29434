#pragma once

#include <teacup/streams.hpp>

#include "tests/support/support.hpp"

namespace teacup::tests {

using namespace teacup::streams;
using Number = std::int64_t;

/// A spout with the one field "n".
inline FixedTupleSpout listing(const std::vector<Value>& items) {
  std::vector<Values> tuples;
  tuples.reserve(items.size());
  for (const Value& item : items) tuples.push_back({item});
  return {{"n"}, tuples, true};
}

/// These are plain streams, so that the tests share their compiled code.
inline Stream<Number> numbersIn(StreamBuilder& builder, const std::vector<Value>& items, int parallelism = 1) {
  return builder.newStream(listing(items), ValueMapper<Number>(), parallelism);
}
inline PairStream<Number, Number> byParity(const Stream<Number>& numbers) {
  return numbers.mapToPair([](Number n) { return std::pair(n & 1, n); });
}
inline auto onOwnTime(const Window<>& window) {
  return window.withTimestamp([](Number n) { return n; });
}

/// What "out" emits.
inline std::vector<Values> outputOf(StreamBuilder& builder) {
  return completeTopology(builder.build(), {.conf = forReal()}).readTuples("out");
}

}  // namespace teacup::tests
