#pragma once

#include <teacup/streams/detail/site.hpp>
#include <teacup/streams/detail/steps.hpp>

namespace teacup::streams {

template <class T, class Chain = detail::Port>
class Stream;
template <class Key, class Item>
class StreamState;

/// A stream of keys with values.
template <class Key, class Item, class Chain = detail::Port>
using PairStream = Stream<std::pair<Key, Item>, Chain>;

namespace detail {
template <class Step>
auto readFrom(const Site& site, Step step) {
  using Chain = Link<Tuple, Step, Port>;
  return Stream<typename Step::Out, Chain>(site, Chain{{site.entry()}, std::move(step), site.addFork()});
}

template <class Chain>
inline constexpr bool kOnlyReads = false;
template <class Mapper>
inline constexpr bool kOnlyReads<Link<Tuple, Read<Mapper>, Port>> = true;

/// Stands for the key and the value of what is no pair, until that is refused.
template <class T>
using Halves = std::conditional_t<IsPair<T>, T, std::pair<std::monostate, T>>;
}  // namespace detail

/// Elements of type `T`. Each operation returns a new stream, and any stream may be used several times. Each task
/// has its own copy of a function. One that takes a pair may take its two halves instead.
///
/// `Chain` lists the stages since the last shuffle, so that they call each other directly: keep a stream in `auto`.
/// It also converts to a plain `Stream<T>`, for one virtual call with each element.
template <class T, class Chain>
class Stream {
  using Key = typename detail::Halves<T>::first_type;
  using Item = typename detail::Halves<T>::second_type;
  using Mistake = detail::AfterAMistake;

 public:
  /// The type of its elements.
  using value_type = T;

  /// For the builder.
  Stream(detail::Site site, Chain chain) : site_(std::move(site)), chain_(std::move(chain)) {}
  /// Forgets the stages' types.
  template <class Other>
    requires(std::same_as<Chain, detail::Port> && !std::same_as<Other, Chain>)
  Stream(const Stream<T, Other>& stream) : site_(stream.site_), chain_{stream.chain_.fork} {
    site_.requireUnbuilt();
    detail::keepRunning<T>(stream.chain_);
  }

  /// What `function` returns for each element.
  template <class Function>
  auto map(Function function) const {
    if constexpr (detail::Maps<Function, T>) {
      return then<detail::ResultOf<Function, T>>(site_, "map", detail::Map<Function>{std::move(function)});
    } else {
      static_assert(detail::kRefused<Function>,
                    "map needs a function that takes the stream's element, and returns something");
      return Mistake();
    }
  }
  /// The same, where that is a std::pair of a key and a value.
  template <class Function>
  auto mapToPair(Function function) const {
    if constexpr (detail::MapsToPair<Function, T>) {
      return then<detail::ResultOf<Function, T>>(site_, "mapToPair", detail::Map<Function>{std::move(function)});
    } else {
      static_assert(detail::kRefused<Function>,
                    "mapToPair needs a function that takes the stream's element, and returns a std::pair");
      return Mistake();
    }
  }
  /// As map(), for a slow look-up. `function` runs in a fiber for each element, and may sleep or wait on a
  /// boost::fibers::future. If there is a `fallback`, it gives the result in place of a call that has timed out.
  /// The elements and the results must be of types that a Value can hold. See BaseAsyncBolt.
  template <class Function, class Fallback = std::nullptr_t>
  auto mapAsync(Function function, const AsyncOptions& options = {}, Fallback fallback = nullptr) const {
    if constexpr (detail::Maps<Function, T> && (std::is_null_pointer_v<Fallback> || detail::Maps<Fallback, T>)) {
      using Out = detail::ResultOf<Function, T>;
      const bool withTime = site_.carriesTime();
      AsyncLambdaBolt::Function onTimeout;
      if constexpr (!std::is_null_pointer_v<Fallback>)
        onTimeout = detail::MapRow<T, Out, Fallback>{std::move(fallback), withTime};
      const detail::Hop hop = site_.throughAsyncBolt(
          detail::fieldsOf<T>(), detail::fieldsOf<Out>(), options,
          detail::MapRow<T, Out, Function>{std::move(function), withTime}, std::move(onTimeout));
      endIn(detail::EmitRow{hop.outlets[0]});
      return detail::readFrom(hop.next, detail::ReadRow<Out>{withTime});
    } else {
      static_assert(detail::kRefused<Function>,
                    "mapAsync needs functions that take the stream's element, and return something");
      return Mistake();
    }
  }
  /// The elements for which `predicate` holds.
  template <class Predicate>
  auto filter(Predicate predicate) const {
    if constexpr (detail::Tests<Predicate, T>) {
      return then<T>(site_.afterSifting("filter"), "filter", detail::Filter<Predicate>{std::move(predicate)});
    } else {
      static_assert(detail::kRefused<Predicate>,
                    "filter needs a function that takes the stream's element, and returns a bool");
      return Mistake();
    }
  }
  /// The items of the range that `function` returns. Or, as `flatMap<Out>([](const T& element, auto& emit) { … })`,
  /// each `Out` that it gives to `emit`, which needs no container.
  template <class Out = void, class Function>
  auto flatMap(Function function) const {
    if constexpr (std::is_void_v<Out>) {
      if constexpr (detail::MapsToRange<Function, T>) {
        return then<detail::ItemOfResult<Function, T>>(site_.afterSifting("flatMap"), "flatMap",
                                                       detail::EachOfRange<Function>{std::move(function)});
      } else {
        static_assert(detail::kRefused<Function>,
                      "flatMap needs a function that takes the stream's element, and returns a range; or write "
                      "flatMap<Out>([](const auto& element, auto& emit) { ... })");
        return Mistake();
      }
    } else if constexpr (detail::Takes<Function, T, detail::AnyEmit<Out>>) {
      return then<Out>(site_.afterSifting("flatMap"), "flatMap",
                       detail::EachEmitted<Function>{std::move(function)});
    } else {
      static_assert(detail::kRefused<Function>,
                    "flatMap<Out> needs a function that takes the stream's element and `auto& emit`");
      return Mistake();
    }
  }
  /// Storm's name for a flatMap() that gives pairs.
  template <class Out = void, class Function>
  auto flatMapToPair(Function function) const {
    return flatMap<Out>(std::move(function));
  }
  /// Each key, with what `function` returns for its value.
  template <class Function>
  auto mapValues(Function function) const {
    if constexpr (detail::IsPair<T> && detail::Maps<Function, Item>) {
      return then<std::pair<Key, detail::ResultOf<Function, Item>>>(
          site_, "mapValues", detail::MapValue<Function>{std::move(function)});
    } else {
      static_assert(detail::kRefused<Function>,
                    "mapValues needs a stream of pairs, and a function that takes a value and returns something");
      return Mistake();
    }
  }
  /// Each key, with each item of the range that `function` returns for its value.
  template <class Function>
  auto flatMapValues(Function function) const {
    if constexpr (detail::IsPair<T> && detail::MapsToRange<Function, Item>) {
      return then<std::pair<Key, detail::ItemOfResult<Function, Item>>>(
          site_.afterSifting("flatMapValues"), "flatMapValues",
          detail::EachValueOfRange<Function>{std::move(function)});
    } else {
      static_assert(detail::kRefused<Function>,
                    "flatMapValues needs a stream of pairs, and a function that takes a value and returns a range");
      return Mistake();
    }
  }
  /// The same elements, each after `action` has seen it.
  template <class Action>
  auto peek(Action action) const {
    if constexpr (detail::Takes<Action, T>) {
      auto seen = then<T>(site_, "peek", detail::Peek<Action>{std::move(action)});
      site_.atBuild([chain = seen.chain_] { detail::keepRunning<T>(chain); });
      return seen;
    } else {
      static_assert(detail::kRefused<Action>, "peek needs a function that takes the stream's element");
      return Mistake();
    }
  }

  /// A std::array with a stream for each predicate. An element goes to the first that holds for it, if any does.
  template <class... Predicates>
  auto branch(Predicates... predicates) const {
    if constexpr (sizeof...(Predicates) > 0 && (detail::Tests<Predicates, T> && ...)) {
      const auto chosen = then<detail::Chosen<T>>(site_.afterSifting("branch"), "branch",
                                                  detail::Choose<Predicates...>{{std::move(predicates)...}});
      return [&]<std::size_t... kArms>(std::index_sequence<kArms...>) {
        return std::array{chosen.template then<T>(chosen.site_, {}, detail::Arm{kArms})...};
      }(std::index_sequence_for<Predicates...>());
    } else {
      static_assert(detail::kRefused<Predicates...>,
                    "branch needs functions that take the stream's element, and return a bool");
      return std::array<Mistake, sizeof...(Predicates)>();
    }
  }
  /// The elements of both, by shuffle, in a new bolt with as many tasks as this stream has.
  template <class Other, class OtherChain>
  auto merge(const Stream<Other, OtherChain>& other) const {
    if constexpr (std::same_as<Other, T>) {
      const detail::Hop hop = site_.hop(&other.site_, detail::fieldsOf<T>(), {});
      endIn(detail::EmitRow{hop.outlets[0]});
      other.endIn(detail::EmitRow{hop.outlets[1]});
      return detail::readFrom(hop.next, detail::ReadRow<T>{hop.outlets[0].withTime});
    } else {
      static_assert(detail::kRefused<Other>, "merge needs two streams with the same type of element");
      return Mistake();
    }
  }
  /// The same elements, by shuffle, in a new bolt with that many tasks.
  auto repartition(int parallelism) const {
    if constexpr (detail::kOnlyReads<Chain>) {
      return detail::readFrom(site_.sibling(parallelism), chain_.step);
    } else {
      const detail::Hop hop = site_.hop(nullptr, detail::fieldsOf<T>(), parallelism);
      endIn(detail::EmitRow{hop.outlets[0]});
      return detail::readFrom(hop.next, detail::ReadRow<T>{hop.outlets[0].withTime});
    }
  }

  /// Makes the next aggregate or join give a result for each window. Other stages may come in between. The results
  /// stay in their windows, so a further aggregate is of the results of each.
  template <class Timestamp>
  auto window(const Window<Timestamp>& window) const {
    if constexpr (std::same_as<Timestamp, detail::NoTimestamp>) {
      return Stream(site_.inWindow(window.spec_), chain_);
    } else if constexpr (detail::MapsToTime<Timestamp, T>) {
      return then<T>(site_.inWindow(window.spec_), "window", detail::Stamp<Timestamp>{window.timestamp_});
    } else {
      static_assert(detail::kRefused<Timestamp>,
                    "withTimestamp needs a function that takes the stream's element, and returns whole "
                    "milliseconds, a duration or a time point");
      return Mistake();
    }
  }
  /// Each result of a window, as an InWindow.
  auto withWindow() const {
    site_.requireResults();
    return then<InWindow<T>>(site_, "withWindow", detail::AddWindow());
  }
  /// The same results, so that a further aggregate runs across the windows.
  Stream withoutWindow() const { return {site_.withoutWindow(), chain_}; }

  /// Each key with the number of its pairs. Like all aggregates, it is combined before the shuffle. Without a
  /// window it gives a key's result so far whenever more has come, and so may skip some; the last is the whole.
  auto countByKey(const BoltOptions& options = {}) const {
    return byKey("countByKey", detail::Counting(), options);
  }
  /// Each key with a std::vector of its values. Those of one task keep their order, but for their times.
  auto groupByKey(const BoltOptions& options = {}) const {
    return byKey("groupByKey", detail::Collecting<Item>(), options);
  }
  /// Each key with what `reducer`, which must be associative and commutative, makes of its values. It returns the
  /// result of two, or changes the first through a reference.
  template <class Reducer>
  auto reduceByKey(Reducer reducer, const BoltOptions& options = {}) const {
    if constexpr (detail::Folds<Reducer, Item, Item>) {
      return byKey("reduceByKey", detail::Reducing<Item, Reducer>{std::move(reducer)}, options);
    } else {
      static_assert(detail::kRefused<Reducer>,
                    "reduceByKey needs a function that takes two values, and returns one");
      return Mistake();
    }
  }
  /// Each key with an aggregate. `accumulator` adds a value to one, and `combiner` merges two; each returns the
  /// result, or changes its first argument through a reference. Each part starts from `initial`, which must be
  /// neutral.
  template <class Initial, class Accumulator, class Merger>
  auto aggregateByKey(Initial initial, Accumulator accumulator, Merger combiner,
                      const BoltOptions& options = {}) const {
    using Aggregate = typename detail::Widened<Initial, Accumulator, Item>::Type;
    if constexpr (detail::Folds<Accumulator, Aggregate, Item> && detail::Folds<Merger, Aggregate, Aggregate>) {
      using Fold = detail::Aggregating<Aggregate, Accumulator, Merger>;
      return byKey(
          "aggregateByKey",
          detail::checked(Fold{Aggregate(std::move(initial)), std::move(accumulator), std::move(combiner)}),
          options);
    } else {
      static_assert(detail::kRefused<Accumulator>,
                    "aggregateByKey needs an initial aggregate, a function of an aggregate and a value, and a "
                    "function of two aggregates; each returns an aggregate");
      return Mistake();
    }
  }
  /// The same by an object with the functions of Storm's CombinerAggregator: init, apply, merge and result.
  template <class Aggregator>
  auto aggregateByKey(Aggregator aggregator, const BoltOptions& options = {}) const {
    if constexpr (detail::Aggregates<Aggregator, Item>) {
      return byKey("aggregateByKey", detail::checked(detail::foldOf<Item>(std::move(aggregator))), options);
    } else {
      static_assert(detail::kRefused<Aggregator>,
                    "aggregateByKey needs an object with init(), apply(aggregate, value), merge(aggregate, "
                    "aggregate) and result(aggregate)");
      return Mistake();
    }
  }

  /// As countByKey(), of all elements, in one task.
  auto count(const BoltOptions& options = {}) const { return ofAll("count", detail::Counting(), options); }
  /// As reduceByKey(), of all elements, in one task.
  template <class Reducer>
  auto reduce(Reducer reducer, const BoltOptions& options = {}) const {
    if constexpr (detail::Folds<Reducer, T, T>) {
      return ofAll("reduce", detail::Reducing<T, Reducer>{std::move(reducer)}, options);
    } else {
      static_assert(detail::kRefused<Reducer>, "reduce needs a function that takes two elements, and returns one");
      return Mistake();
    }
  }
  ///@{
  /// As aggregateByKey(), of all elements, in one task.
  template <class Initial, class Accumulator, class Merger>
  auto aggregate(Initial initial, Accumulator accumulator, Merger combiner, const BoltOptions& options = {}) const {
    using Aggregate = typename detail::Widened<Initial, Accumulator, T>::Type;
    if constexpr (detail::Folds<Accumulator, Aggregate, T> && detail::Folds<Merger, Aggregate, Aggregate>) {
      using Fold = detail::Aggregating<Aggregate, Accumulator, Merger>;
      return ofAll(
          "aggregate",
          detail::checked(Fold{Aggregate(std::move(initial)), std::move(accumulator), std::move(combiner)}),
          options);
    } else {
      static_assert(detail::kRefused<Accumulator>,
                    "aggregate needs an initial aggregate, a function of an aggregate and an element, and a "
                    "function of two aggregates; each returns an aggregate");
      return Mistake();
    }
  }
  template <class Aggregator>
  auto aggregate(Aggregator aggregator, const BoltOptions& options = {}) const {
    if constexpr (detail::Aggregates<Aggregator, T>) {
      return ofAll("aggregate", detail::checked(detail::foldOf<T>(std::move(aggregator))), options);
    } else {
      static_assert(detail::kRefused<Aggregator>,
                    "aggregate needs an object with init(), apply(aggregate, element), merge(aggregate, aggregate) "
                    "and result(aggregate)");
      return Mistake();
    }
  }
  ///@}

  /// For each window, each key with a pair of vectors: its values here and in `other`. One stream's window serves
  /// both, but on event time each needs its own, with the same length and slide.
  template <class Other, class OtherChain>
  auto coGroupByKey(const Stream<Other, OtherChain>& other, const BoltOptions& options = {}) const {
    return coGroup("coGroupByKey", other, options, false);
  }
  /// As coGroupByKey(), each key with each pair of a value from here and one from `other`.
  template <class Other, class OtherChain>
  auto join(const Stream<Other, OtherChain>& other, const BoltOptions& options = {}) const {
    return joined<false, false>("join", other, options);
  }
  /// The same, and each value from here that has no partner. The second of a pair is a std::optional.
  template <class Other, class OtherChain>
  auto leftOuterJoin(const Stream<Other, OtherChain>& other, const BoltOptions& options = {}) const {
    return joined<true, false>("leftOuterJoin", other, options);
  }
  /// The same the other way round.
  template <class Other, class OtherChain>
  auto rightOuterJoin(const Stream<Other, OtherChain>& other, const BoltOptions& options = {}) const {
    return joined<false, true>("rightOuterJoin", other, options);
  }
  /// Both of those.
  template <class Other, class OtherChain>
  auto fullOuterJoin(const Stream<Other, OtherChain>& other, const BoltOptions& options = {}) const {
    return joined<true, true>("fullOuterJoin", other, options);
  }

  /// Returns a StreamState with a state for each key, which starts as `initial`. `updater` is given it and each
  /// value in turn, and returns the next or changes it through a reference.
  template <class Initial, class Updater>
  auto updateStateByKey(Initial initial, Updater updater, const BoltOptions& options = {}) const {
    using State = typename detail::Widened<Initial, Updater, Item>::Type;
    if constexpr (detail::IsPair<T> && detail::Folds<Updater, State, Item>) {
      using Fold = detail::Updating<State, Item, Updater>;
      const detail::Hop hop = site_.update(options, new detail::AccumulatorsOf<Key, Fold>(
                                                        Fold{{State(std::move(initial)), std::move(updater), {}}}));
      endIn(detail::EmitKeyed<Key, true>{hop.outlets[0].stream});
      return StreamState<Key, State>(hop.next);
    } else {
      static_assert(detail::kRefused<Updater>,
                    "updateStateByKey needs a stream of pairs, an initial state, and a function of a state and a "
                    "value that returns a state");
      return Mistake();
    }
  }
  /// Takes each element as a key, and gives it with a std::optional of its state at that moment.
  template <class StateKey, class State>
  auto stateQuery(const StreamState<StateKey, State>& state) const {
    if constexpr (std::constructible_from<StateKey, const T&> &&
                  (!std::is_arithmetic_v<T> || requires(T key) { StateKey{key}; })) {
      const detail::Hop hop = site_.query(state.site_);
      endIn(detail::EmitKeyed<StateKey, false>{hop.outlets[0].stream});
      return PairStream<StateKey, std::optional<State>>(hop.next, {hop.next.entry()});
    } else {
      static_assert(detail::kRefused<StateKey>, "stateQuery needs a stream whose elements are the state's keys");
      return Mistake();
    }
  }

  /// Calls `action` with each element. Tasks run at the same time, and after a fault it may see an element again.
  template <class Action>
  void forEach(Action action) const {
    if constexpr (detail::Takes<Action, T>) {
      endIn(detail::ForEach<Action>{std::move(action)});
    } else {
      static_assert(detail::kRefused<Action>, "forEach needs a function that takes the stream's element");
    }
  }
  /// Writes each element to standard output, on a line of its own.
  void print() const {
    forEach([](const T& element) { detail::printLine(detail::encode(element, detail::Form::Named)); });
  }
  /// Sends the elements to any bolt or sink. A struct has a field for each member, a pair has "key" and "value" and
  /// goes by its key, and anything else has "value".
  template <class Bolt>
  BoltDeclarer to(std::string_view id, Bolt&& bolt, int parallelism = 1) const {
    return sink(id, componentObject(std::forward<Bolt>(bolt)), parallelism);
  }
  /// The same, with the ids "sink1", "sink2" and so on.
  template <class Bolt>
    requires(!std::convertible_to<Bolt, std::string_view>)
  BoltDeclarer to(Bolt&& bolt, int parallelism = 1) const {
    return to("", std::forward<Bolt>(bolt), parallelism);
  }
  /// Has a bolt with that id emit those tuples, for a test's readTuples() or for other bolts to subscribe to.
  BoltDeclarer emitAs(std::string_view id) const { return sink(id, detail::Site::relay(detail::fieldsOf<T>()), 1); }

 private:
  template <class, class>
  friend class Stream;

  template <class Out, class Step>
  auto then(const detail::Site& site, std::string_view operation, Step step) const {
    using Longer = detail::Link<T, Step, Chain>;
    return Stream<Out, Longer>(site, Longer{chain_, std::move(step), site_.addFork(operation)});
  }
  template <class Taker>
  void endIn(const Taker& taker) const {
    site_.requireUnbuilt();
    chain_.template attach<T>(taker);
  }
  BoltDeclarer sink(std::string_view id, const ComponentObject& bolt, int parallelism) const {
    const auto [declarer, outlet] = site_.addSink(id, bolt, parallelism, detail::fieldsOf<T>(), detail::IsPair<T>);
    endIn(detail::EmitRow{outlet});
    return declarer;
  }

  template <class Fold>
  auto byKey(std::string_view operation, const Fold& fold, const BoltOptions& options) const {
    if constexpr (detail::IsPair<T>) {
      const detail::Shuffle shuffle =
          site_.aggregate(operation, nullptr, true, options, new detail::AccumulatorsOf<Key, Fold>(fold));
      endIn(detail::CombinerOf<Fold, true>(shuffle.combiners[0], fold));
      return PairStream<Key, detail::FoldResult<Fold>>(shuffle.next, {shuffle.next.entry()});
    } else {
      static_assert(detail::kRefused<Fold>, "an operation by key needs a stream of pairs: call mapToPair first");
      return Mistake();
    }
  }
  template <class Fold>
  auto ofAll(std::string_view operation, const Fold& fold, const BoltOptions& options) const {
    using Result = std::pair<std::monostate, detail::FoldResult<Fold>>;
    const detail::Shuffle shuffle =
        site_.aggregate(operation, nullptr, false, options, new detail::AccumulatorsOf<std::monostate, Fold>(fold));
    endIn(detail::CombinerOf<Fold, false>(shuffle.combiners[0], fold));
    return Stream<Result>(shuffle.next, {shuffle.next.entry()})
        .template then<typename Result::second_type>(shuffle.next, {},
                                                     detail::Map<decltype(&Result::second)>{&Result::second});
  }

  template <class Other>
  static constexpr bool kJoinsWith =
      detail::IsPair<T> && detail::IsPair<Other> && std::same_as<Key, typename detail::Halves<Other>::first_type>;

  template <class Other, class OtherChain>
  auto coGroup(std::string_view operation, const Stream<Other, OtherChain>& other, const BoltOptions& options,
               bool pairsRows) const {
    if constexpr (kJoinsWith<Other>) {
      using Left = detail::CoGrouping<Item, typename Other::second_type, 0>;
      using Right = detail::CoGrouping<Item, typename Other::second_type, 1>;
      detail::Shuffle shuffle =
          site_.aggregate(operation, &other.site_, true, options, new detail::AccumulatorsOf<Key, Left>(Left()));
      if (pairsRows) detail::Site::pairRows(shuffle);
      endIn(detail::CombinerOf<Left, true>(shuffle.combiners[0], {}));
      other.endIn(detail::CombinerOf<Right, true>(shuffle.combiners[1], {}));
      return PairStream<Key, typename Left::Aggregate>(shuffle.next, {shuffle.next.entry()});
    } else {
      static_assert(detail::kRefused<Other>, "a join needs two streams of pairs with the same type of key");
      return Mistake();
    }
  }
  template <bool kKeepsLeft, bool kKeepsRight, class Other, class OtherChain>
  auto joined(std::string_view operation, const Stream<Other, OtherChain>& other,
              const BoltOptions& options) const {
    auto groups = coGroup(operation, other, options, true);
    if constexpr (kJoinsWith<Other>) {
      using Partner = typename Other::second_type;
      using Row = std::pair<std::conditional_t<kKeepsRight, std::optional<Item>, Item>,
                            std::conditional_t<kKeepsLeft, std::optional<Partner>, Partner>>;
      return groups.template then<std::pair<Key, Row>>(groups.site_, operation,
                                                       detail::Pairings<kKeepsLeft, kKeepsRight>());
    } else {
      return groups;
    }
  }

  detail::Site site_;
  Chain chain_;
};

/// What Stream::updateStateByKey() keeps. It is checkpointed, as a stateful bolt's state is.
template <class Key, class Item>
class StreamState {
 public:
  /// For Stream.
  explicit StreamState(detail::Site site) : site_(std::move(site)) {}
  /// Each key with its state, after each update.
  PairStream<Key, Item> toPairStream() const { return {site_, {site_.entry()}}; }

 private:
  template <class, class>
  friend class Stream;

  detail::Site site_;
};

}  // namespace teacup::streams
