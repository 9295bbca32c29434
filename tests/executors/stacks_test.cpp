#include "tests/support/support.hpp"

namespace teacup::tests {
namespace {

TEACUP_IN_BOTH_MODES(Stacks);

// NOLINTNEXTLINE(misc-no-recursion)
int sumOfDepths(int depth) {
  std::array<volatile char, 200> frame{};
  return depth == 0 ? frame[0] : sumOfDepths(depth - 1) + depth + frame[199];
}

TEST_P(Stacks, WhatFitsTheMainThreadsFitsATasks) {
  complete(pair(numbers(4),
                basicBolt({},
                          [this](const Tuple& input, auto&) {
                            std::array<volatile char, 1'500'000> local{};
                            for (volatile char& byte : local) byte = static_cast<char>(input.getLong(0));
                            teacup::sleep(1ms);  // The other task fills its own meanwhile.
                            const bool intact = std::ranges::count(local, input.getLong(0)) == std::ssize(local);
                            notes.add(text::cat(intact ? "intact " : "overwritten ", sumOfDepths(10'000)));
                          }),
                2));
  EXPECT_EQ(notes.items(), std::vector<std::string>(4, "intact 50005000"));
}

TEST_P(Stacks, TasksThatCatchWaitAndRethrowEachGetTheirOwnException) {
  constexpr int kTuples = 3000;
  complete(pair(numbers(kTuples),
                basicBolt({},
                          [this](const Tuple& input, auto&) {
                            const std::string own = input.getValue(0).toString();
                            const std::string caught = thrown([&] {
                              try {
                                throw Error(own);
                              } catch (const Error&) {
                                if (input.getLong(0) % 8 == 0) teacup::sleep(20us);
                                throw;
                              }
                            });
                            notes.add(caught == own && std::uncaught_exceptions() == 0 ? "own" : "foreign");
                          }),
                5),
           tinyQueues());
  EXPECT_EQ(notes.items(), std::vector<std::string>(kTuples, "own"));
}

}  // namespace
}  // namespace teacup::tests
