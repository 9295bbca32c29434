#pragma once

#include <teacup/streams/detail/calls.hpp>

// The aggregates. Each has a type, makes one from a first value, adds a value, merges two, and gives a result.
namespace teacup::streams::detail {

struct Counting {
  using Aggregate = std::int64_t;
  static Aggregate first(const auto& /*value*/) { return 1; }
  static void add(Aggregate& count, const auto& /*value*/) { ++count; }
  static void merge(Aggregate& count, Aggregate later) { count += later; }
  static Aggregate result(Aggregate count) { return count; }
};

template <class T, class Reducer>
struct Reducing {
  using Aggregate = T;
  static T first(const T& value) { return value; }
  void add(T& aggregate, const T& value) { fold(reducer, aggregate, value); }
  void merge(T& aggregate, const T& later) { fold(reducer, aggregate, later); }
  static const T& result(const T& aggregate) { return aggregate; }
  Reducer reducer;
};

template <class T, class Add, class Merge, class Finish = std::identity>
struct Aggregating {
  using Aggregate = T;
  T first(const auto& value) {
    T aggregate = initial;
    add(aggregate, value);
    return aggregate;
  }
  void add(T& aggregate, const auto& value) { fold(accumulator, aggregate, value); }
  void merge(T& aggregate, const T& later) { fold(combiner, aggregate, later); }
  decltype(auto) result(const T& aggregate) { return finish(aggregate); }

  T initial;
  Add accumulator;
  Merge combiner;
  Finish finish = {};
};

/// The state of updateStateByKey, which is given each value and cannot merge.
template <class T, class Item, class Updater>
struct Updating : Aggregating<T, Updater, std::monostate> {
  using Input = Item;
};

/// An aggregator has the functions of Storm's CombinerAggregator.
template <class Aggregator, class Item>
concept Aggregates = requires(Aggregator aggregator, decltype(aggregator.init()) aggregate, const Item& item) {
  aggregate = aggregator.apply(std::move(aggregate), item);
  aggregate = aggregator.merge(std::move(aggregate), std::as_const(aggregate));
  aggregator.result(std::as_const(aggregate));
};

/// Throws UsageError unless they are equal.
void requireNeutral(const Value& initial, const Value& mergedWithItself);

/// It merges with a copy of the fold, since the user's functions may have state.
template <class Fold>
void requireNeutralInitial(const Fold& given) {
  Fold copy = given;
  typename Fold::Aggregate twice = copy.initial;
  copy.merge(twice, given.initial);
  requireNeutral(Value::of(given.initial), Value::of(twice));
}

template <class Item, class Aggregator>
auto foldOf(Aggregator aggregator) {
  using T = decltype(aggregator.init());
  auto add = [aggregator](T&& aggregate, const Item& item) mutable {
    return aggregator.apply(std::move(aggregate), item);
  };
  auto merge = [aggregator](T&& aggregate, const T& later) mutable {
    return aggregator.merge(std::move(aggregate), later);
  };
  auto finish = [aggregator](const T& aggregate) mutable { return aggregator.result(aggregate); };
  Aggregating<T, decltype(add), decltype(merge), decltype(finish)> made{aggregator.init(), add, merge, finish};
  requireNeutralInitial(made);
  return made;
}

template <class Item, class Initial, class Add, class Merge, class T = typename Widened<Initial, Add, Item>::Type>
concept AggregatesWith = Folds<Add, T, Item> && Folds<Merge, T, T>;

template <class Item, class Initial, class Add, class Merge>
auto foldOf(Initial initial, Add add, Merge merge) {
  using T = typename Widened<Initial, Add, Item>::Type;
  Aggregating<T, Add, Merge> made{T(std::move(initial)), std::move(add), std::move(merge)};
  requireNeutralInitial(made);
  return made;
}

template <class T>
void append(std::vector<T>& items, const std::vector<T>& more) {
  items.insert(items.end(), more.begin(), more.end());
}

template <class T>
struct Collecting {
  using Aggregate = std::vector<T>;
  static Aggregate first(const T& value) { return Aggregate(1, value); }
  static void add(Aggregate& group, const T& value) { group.push_back(value); }
  static void merge(Aggregate& group, const Aggregate& later) { append(group, later); }
  static const Aggregate& result(const Aggregate& group) { return group; }
};

/// Collects the values of both sides of a join. Values that are added go to the side `kSide`, which is 0 or 1.
template <class Left, class Right, std::size_t kSide>
struct CoGrouping {
  using Aggregate = std::pair<std::vector<Left>, std::vector<Right>>;
  static Aggregate first(const auto& value) {
    Aggregate groups;
    add(groups, value);
    return groups;
  }
  static void add(Aggregate& groups, const auto& value) { std::get<kSide>(groups).push_back(value); }
  static void merge(Aggregate& groups, const Aggregate& later) {
    append(groups.first, later.first);
    append(groups.second, later.second);
  }
  static const Aggregate& result(const Aggregate& groups) { return groups; }
};

template <class Fold>
using FoldResult =
    std::decay_t<decltype(std::declval<Fold&>().result(std::declval<const typename Fold::Aggregate&>()))>;

/// Wraps an aggregate, so that a vector gives real references even if the aggregate is a bool.
template <class Aggregate>
struct Cell {
  Aggregate aggregate;
};

}  // namespace teacup::streams::detail
