#pragma once

// GoogleMock matchers for tuples, and EXPECT and ASSERT inside explore(). Link GoogleTest and GoogleMock yourself.
#include <teacup/testkit/explore.hpp>

#include <gmock/gmock.h>
#include <gtest/gtest-spi.h>

namespace teacup {
/// Has GoogleTest print a tuple's values as text.
inline void PrintTo(const Values& values, std::ostream* out) {
  *out << values;
}  // NOLINT(readability-identifier-naming)
}  // namespace teacup

namespace teacup::testkit {

/// What TuplesAre() and UnorderedTuplesAre() return.
class TuplesMatcher {
 public:
  ///@{
  /// GoogleMock's interface for a matcher.
  using is_gtest_matcher = void;
  TuplesMatcher(std::vector<Values> expected, bool ordered) : expected_(std::move(expected)), ordered_(ordered) {}

  // NOLINTBEGIN(readability-identifier-naming): GoogleMock's names
  bool MatchAndExplain(const std::vector<Values>& actual, std::ostream* out) const {
    const std::string difference = tupleDifference(actual, expected_, ordered_);
    if (out != nullptr && !difference.empty()) *out << '\n' << difference;
    return difference.empty();
  }
  void DescribeTo(std::ostream* out) const {
    *out << (ordered_ ? "is, in order, " : "is, in any order, ") << testing::PrintToString(expected_);
  }
  void DescribeNegationTo(std::ostream* out) const { DescribeTo(&(*out << "is not what ")); }
  ///@}
  // NOLINTEND(readability-identifier-naming)

 private:
  std::vector<Values> expected_;
  bool ordered_;
};

// NOLINTBEGIN(readability-identifier-naming): named as GoogleMock's matchers are
/// `EXPECT_THAT(result.readTuples("split"), TuplesAre({{"a"}, {"b"}}))`
inline TuplesMatcher TuplesAre(std::vector<Values> expected) { return {std::move(expected), true}; }
/// The same as a multiset.
inline TuplesMatcher UnorderedTuplesAre(std::vector<Values> expected) { return {std::move(expected), false}; }
// NOLINTEND(readability-identifier-naming)

/// GoogleTest's AssertionCatcher.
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

/// Puts it in force.
inline const AssertionCatcher kGoogleTestCatcher = assertionCatcher() = catchGoogleTestAssertions;

}  // namespace teacup::testkit
