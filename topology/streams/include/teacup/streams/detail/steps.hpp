#pragma once

#include <teacup/streams/detail/calls.hpp>
#include <teacup/streams/detail/context.hpp>
#include <teacup/streams/windows.hpp>

// A step says what its stage does with one element.
namespace teacup::streams::detail {

template <class Function>
struct Map {
  void operator()(const auto& element, StageContext& /*context*/, const auto& emit) {
    emit(call(function, element));
  }
  Function function;
};

/// The first step of a bolt.
template <class Mapper>
struct Read {
  using Out = ResultOf<Mapper, Tuple>;
  void operator()(const Tuple& input, StageContext& /*context*/, const auto& emit) { emit(mapper(input)); }
  Mapper mapper;
};

template <class Predicate>
struct Filter {
  void operator()(const auto& element, StageContext& /*context*/, const auto& emit) {
    if (call(predicate, element)) emit(element);
  }
  Predicate predicate;
};

template <class Action>
struct Peek {
  void operator()(const auto& element, StageContext& /*context*/, const auto& emit) {
    static_cast<void>(call(action, element));
    emit(element);
  }
  Action action;
};

template <class Function>
struct EachOfRange {
  void operator()(const auto& element, StageContext& /*context*/, const auto& emit) {
    for (auto&& item : call(function, element)) emit(item);
  }
  Function function;
};

template <class Function>
struct EachEmitted {
  void operator()(const auto& element, StageContext& /*context*/, auto emit) { call(function, element, emit); }
  Function function;
};

/// Stands for the second argument of such a function, where that is checked.
template <class Out>
struct AnyEmit {
  void operator()(const Out& /*element*/) const {}
};

template <class Function>
struct MapValue {
  void operator()(const auto& pair, StageContext& /*context*/, const auto& emit) {
    emit({pair.first, call(function, pair.second)});
  }
  Function function;
};

template <class Function>
struct EachValueOfRange {
  void operator()(const auto& pair, StageContext& /*context*/, const auto& emit) {
    for (auto&& item : call(function, pair.second)) emit({pair.first, item});
  }
  Function function;
};

template <class T>
struct Chosen {
  std::size_t branch;
  const T* element;
};

template <class... Predicates>
struct ChooseBranch {
  void operator()(const auto& element, StageContext& /*context*/, const auto& emit) {
    std::size_t branch = 0;
    const auto accepts = [&](auto& predicate) {
      if (call(predicate, element)) return true;
      ++branch;
      return false;
    };
    const bool isAccepted = std::apply([&](auto&... each) { return (accepts(each) || ...); }, predicates);
    if (isAccepted) emit({branch, std::addressof(element)});
  }
  std::tuple<Predicates...> predicates;
};

struct SelectBranch {
  void operator()(const auto& chosen, StageContext& /*context*/, const auto& emit) const {
    if (chosen.branch == branch) emit(*chosen.element);
  }
  std::size_t branch;
};

[[noreturn]] void throwTooFar(const std::string& time);

template <IsTime Time>
std::int64_t millisecondsOf(Time time) {
  if constexpr (std::integral<Time>) {
    constexpr std::int64_t kFarthest = std::int64_t{1} << 60;
    if (std::cmp_less(time, -kFarthest) || std::cmp_greater(time, kFarthest)) throwTooFar(std::to_string(time));
    return static_cast<std::int64_t>(time);
  } else if constexpr (kIsA<Time, std::chrono::duration>) {
    // A window ends with its last millisecond, so what lies beyond that belongs to the next.
    return millisecondsOf(std::chrono::ceil<std::chrono::milliseconds>(time).count());
  } else {
    return millisecondsOf(time.time_since_epoch());
  }
}

template <class Timestamp>
struct AssignTimestamp {
  void operator()(const auto& element, StageContext& context, const auto& emit) {
    // Another consumer of the same stream may still need the time that it had.
    const std::int64_t before = context.time;
    context.time = millisecondsOf(call(timestamp, element));
    emit(element);
    context.time = before;
  }
  Timestamp timestamp;
};

struct AddWindow {
  void operator()(const auto& element, StageContext& context, const auto& emit) const {
    emit({context.window.start, context.window.end, context.window.further, element});
  }
};

/// Makes the rows of a join from both sides' values for one key.
template <bool kKeepsLeft, bool kKeepsRight>
struct JoinRows {
  void operator()(const auto& groups, StageContext& context, const auto& emit) const {
    const auto& [lefts, rights] = groups.second;
    const std::size_t oldLefts = context.sides[0].alreadyJoined;
    const std::size_t oldRights = context.sides[1].alreadyJoined;
    for (std::size_t left = 0; left < lefts.size(); ++left) {
      const std::size_t firstNewPartner = left < oldLefts ? oldRights : 0;
      for (std::size_t right = firstNewPartner; right < rights.size(); ++right) {
        context.beginRow(left, right);
        emit({groups.first, {lefts[left], rights[right]}});
      }
      if constexpr (kKeepsLeft) {
        if (!rights.empty() || left < oldLefts) continue;
        context.beginRow(left, 0);
        emit({groups.first, {lefts[left], std::nullopt}});
      }
    }
    if constexpr (kKeepsRight) {
      for (std::size_t right = oldRights; lefts.empty() && right < rights.size(); ++right) {
        context.beginRow(0, right);
        emit({groups.first, {std::nullopt, rights[right]}});
      }
    }
  }
};

template <class Action>
struct ForEach {
  void open(StageContext& /*context*/) {}
  void operator()(const auto& element) { static_cast<void>(call(action, element)); }
  Action action;
};

void printLine(const Value& value);

}  // namespace teacup::streams::detail
