#include "result_history.hpp"

namespace teacup::testkit {

std::size_t ResultHistory::add(const std::string& component, int task, const ResultWatcher::Result& result) {
  using Kind = ResultWatcher::Result::Kind;
  const std::size_t number = standings_.size();
  standings_.push_back(Standing::Final);
  std::multimap<std::int64_t, std::size_t>& earlier = standing_[{component, task, result.key}];
  const auto replace = [&](std::int64_t end) {
    const auto [first, last] = earlier.equal_range(end);
    for (auto at = first; at != last; ++at) standings_[at->second] = Standing::Replaced;
    earlier.erase(first, last);
  };
  switch (result.kind) {
    case Kind::Whole:
      replace(result.end);
      for (const WindowBounds& bounds : result.replaced) replace(bounds.end);
      break;
    case Kind::JoinRows:
      if (!result.isFurther) break;
      for (const auto& entry : earlier) standings_[entry.second] = Standing::Provisional;
      earlier.clear();
      break;
    case Kind::Part: standings_.back() = Standing::Part; return number;
    case Kind::Answer: standings_.back() = Standing::Unrepeatable; return number;
    case Kind::Counted: return number;
  }
  earlier.emplace(result.end, number);
  return number;
}

void ResultHistory::setResultOf(std::uint64_t tuple, std::size_t result) {
  if (tuple != 0 && result != kNone) resultByTuple_[tuple] = result;
}

std::size_t ResultHistory::resultOf(std::uint64_t tuple) const {
  const auto found = resultByTuple_.find(tuple);
  return found != resultByTuple_.end() ? found->second : kNone;
}

}  // namespace teacup::testkit
