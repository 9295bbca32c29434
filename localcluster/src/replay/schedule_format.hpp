#pragma once

#include <teacup/runtime/schedule.hpp>

#include "formats/document.hpp"

// These functions write and read the schedule of a replay file. docs/testing.md describes the format.
namespace teacup {

/// Adds the schedule to the file's "run". It is written by name, unless it came from a file that had only numbers.
void writeSchedule(const Schedule& schedule, ValueMap& run);
/// Files of versions 1 and 2 have only numbers, which the engine that wrote them gave to its alternatives.
Schedule readSchedule(const DocumentNode& run);

template <class Integer>
std::vector<Integer> readIntegers(const DocumentNode& node) {
  std::vector<Integer> numbers;
  for (const Value& item : node.expect(Value::Type::List).asList()) {
    numbers.push_back(static_cast<Integer>(item.asLong()));
  }
  return numbers;
}

}  // namespace teacup
