#pragma once

#include <teacup/values/tuple.hpp>

// A column bolt's input stands for several tuples. These take it apart, for whatever watches or describes the bolt.
namespace teacup {

Values valuesOfRow(const Tuple& run, std::size_t row);
/// Returns the row's number in the journal, or 0.
std::uint64_t traceIdOfRow(const Tuple& run, std::size_t row);
/// Returns the row as a tuple to look at. It has the run's own edges, so it must not be answered.
Tuple tupleOfRow(const Tuple& run, std::size_t row);

}  // namespace teacup
