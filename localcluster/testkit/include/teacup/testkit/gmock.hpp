#pragma once

// This header adds matchers for tuples, and lets EXPECT and ASSERT work inside explore(). Link GoogleTest and
// GoogleMock yourself.
#include <teacup/testkit/explore.hpp>

#include <gmock/gmock.h>
#include <gtest/gtest-spi.h>

namespace teacup {
/// Has GoogleTest print a tuple's values as text.
inline void PrintTo(const Values& values, std::ostream* out) {  // NOLINT(readability-identifier-naming)
  *out << values;
}
}  // namespace teacup

namespace teacup::testkit {

/// TuplesAre() and UnorderedTuplesAre() return this matcher.
class TuplesMatcher {
 public:
  using is_gtest_matcher = void;
  TuplesMatcher(std::vector<Values> expected, bool ordered) : expected_(std::move(expected)), ordered_(ordered) {}

  /// Compares tuples with this function, or with another Tolerance.
  TuplesMatcher comparedBy(SameTuple isSame) const {
    TuplesMatcher changed = *this;
    changed.isSame_ = std::move(isSame);
    return changed;
  }

  // NOLINTBEGIN(readability-identifier-naming): GoogleMock's names
  bool MatchAndExplain(const std::vector<Values>& actual, std::ostream* out) const {
    const std::string difference = tupleDifference(actual, expected_, ordered_, isSame_);
    if (out != nullptr && !difference.empty()) *out << '\n' << difference;
    return difference.empty();
  }
  void DescribeTo(std::ostream* out) const {
    *out << (ordered_ ? "is, in order, " : "is, in any order, ") << testing::PrintToString(expected_);
  }
  void DescribeNegationTo(std::ostream* out) const {
    *out << "is not what ";
    DescribeTo(out);
  }
  // NOLINTEND(readability-identifier-naming)

 private:
  std::vector<Values> expected_;
  bool ordered_;
  SameTuple isSame_ = Tolerance();
};

// NOLINTBEGIN(readability-identifier-naming): named as GoogleMock's matchers are
/// Matches these tuples in this order: `EXPECT_THAT(result.readTuples("split"), TuplesAre({{"a"}, {"b"}}))`
inline TuplesMatcher TuplesAre(std::vector<Values> expected) { return {std::move(expected), true}; }
/// Matches these tuples, each as often, in any order.
inline TuplesMatcher UnorderedTuplesAre(std::vector<Values> expected) { return {std::move(expected), false}; }
// NOLINTEND(readability-identifier-naming)

/// This is the AssertionCatcher for GoogleTest.
inline std::string catchGoogleTestAssertions(const std::function<void()>& test) {
  testing::TestPartResultArray results;
  {
    const testing::ScopedFakeTestPartResultReporter catching(&results);
    test();
  }
  std::string messages;
  for (int i = 0; i < results.size(); ++i) {
    const testing::TestPartResult& result = results.GetTestPartResult(i);
    if (!result.failed()) continue;
    messages += std::string(result.file_name() != nullptr ? result.file_name() : "") + ':' +
                std::to_string(result.line_number()) + ": " + result.message() + '\n';
  }
  return messages;
}

/// Including this header puts that catcher in force.
inline const AssertionCatcher kGoogleTestCatcher = [] {
  assertionCatcher() = catchGoogleTestAssertions;
  return assertionCatcher();
}();

}  // namespace teacup::testkit
