#pragma once

#include <teacup/state/stateful_bolt.hpp>

namespace teacup {

/// A window's length or slide, in tuples.
struct Count {
  /// It must be at least 1.
  std::int64_t value;
};

/// The tuples of one window, in the order of their times but for replays. They are valid during execute().
class TupleWindow {
 public:
  /// Tests can make a window with this. The last `fresh` of `all` are new.
  TupleWindow(std::span<const Tuple> all, std::size_t fresh, std::span<const Tuple> expired,
              std::optional<std::int64_t> start, std::int64_t end)
      : all_(all), fresh_(fresh), expired_(expired), start_(start), end_(end) {}

  std::span<const Tuple> get() const { return all_; }
  /// Returns the tuples that were not in the last window.
  std::span<const Tuple> getNew() const { return all_.last(fresh_); }
  /// Returns the tuples of the last window that are not in this one.
  std::span<const Tuple> getExpired() const { return expired_; }
  /// Start and end are in milliseconds. A window of a duration holds the times after its start, up to and with its
  /// end.
  std::optional<std::int64_t> getStartTimestamp() const { return start_; }
  std::int64_t getEndTimestamp() const { return end_; }
  /// Returns the value of the one key field, or a list if there are several. It is null without withKeyFields().
  const Value& getKey() const { return key_; }
  /// Returns what a BaseAggregatingWindowedBolt has made of the tuples.
  const Value& getAggregate() const { return aggregate_; }
  /// Returns whether the window's time had already passed. The window then holds only what has come since, which is
  /// to be added to the earlier result.
  bool isFurtherFiring() const { return further_; }

  /// Tests and implementers of windows set the remaining properties with this.
  TupleWindow with(Value key, Value aggregate, bool further) && {
    key_ = std::move(key);
    aggregate_ = std::move(aggregate);
    further_ = further;
    return std::move(*this);
  }

 private:
  Value key_, aggregate_;
  bool further_ = false;
  std::span<const Tuple> all_;
  std::size_t fresh_;
  std::span<const Tuple> expired_;
  std::optional<std::int64_t> start_;
  std::int64_t end_;
};

/// Holds what WindowSetters have set. Each setter describes its setting.
struct WindowSettings {
  /// An extent is a Count of tuples or a duration. Its amount is in milliseconds if `isTime` is set.
  struct Extent {
    /// Anything below 1 throws UsageError.
    Extent(Count tuples) : Extent(tuples.value, false) {}
    Extent(std::chrono::milliseconds duration) : Extent(duration.count(), true) {}
    template <class Rep, class Period>
    Extent(std::chrono::duration<Rep, Period> duration) : Extent(std::chrono::milliseconds(duration)) {}

    std::int64_t amount;
    bool isTime;

   private:
    Extent(std::int64_t size, bool time);
  };

  std::optional<Extent> length;
  Extent slide = Count{1};
  std::string timestampField;
  std::chrono::milliseconds lag{0};
  std::chrono::milliseconds watermarkInterval{1000};
  std::string lateTupleStream;
  bool anchorsOnNewTuples = false;
  Fields keyFields = {};
  /// For sessions, `length` is the gap.
  bool sessions = false;
};

/// The ways to set a window up. Each returns the `Self` that it was called on.
template <class Self>
class WindowSetters {
 public:
  using Extent = WindowSettings::Extent;

  /// The window slides with every tuple unless told otherwise.
  Self& withWindow(Extent length, Extent slide = Count{1}) {
    set(&WindowSettings::sessions, false);
    set(&WindowSettings::length, std::optional(length));
    return set(&WindowSettings::slide, slide);
  }
  /// Tumbling windows follow each other, and do not overlap.
  Self& withTumblingWindow(Extent length) { return withWindow(length, length); }
  /// A session takes tuples until none has come for more than `gap`. It starts at its first, and ends a gap after
  /// its last.
  Self& withSessionWindow(std::chrono::milliseconds gap) {
    withTumblingWindow(gap);
    return set(&WindowSettings::sessions, true);
  }
  /// Keeps separate windows for each key. Subscribe with a fields grouping on the same fields.
  Self& withKeyFields(Fields key) { return set(&WindowSettings::keyFields, std::move(key)); }
  /// Uses event time: the field holds milliseconds.
  Self& withTimestampField(std::string field) { return set(&WindowSettings::timestampField, std::move(field)); }
  /// Sets how far out of order tuples may come.
  Self& withLag(std::chrono::milliseconds lag) { return set(&WindowSettings::lag, lag); }
  /// Sets how often the watermark moves. By default it moves each second.
  Self& withWatermarkInterval(std::chrono::milliseconds interval) {
    return set(&WindowSettings::watermarkInterval, interval);
  }
  /// Late tuples go to this stream, as a list of their values in the field "late_tuple". Without it they are
  /// dropped. Either way they are counted.
  Self& withLateTupleStream(std::string stream) { return set(&WindowSettings::lateTupleStream, std::move(stream)); }
  /// Anchors to getNew() in place of get(), so that an emit does not cost in proportion to the window's length.
  Self& withAnchorsOnNewTuples() { return set(&WindowSettings::anchorsOnNewTuples, true); }

 private:
  template <class Setting>
  Self& set(Setting WindowSettings::*setting, Setting value) {
    auto& self = static_cast<Self&>(*this);
    self.settings().*setting = std::move(value);
    return self;
  }
};

/// A bolt that is given windows. What it emits is anchored to the window, and its inputs are acked as they expire.
/// Its prepare() and cleanup() are called as those of an IRichBolt are.
class IWindowedBolt : public IComponent {
 public:
  virtual void prepare(const Config& /*conf*/, TopologyContext& /*context*/, OutputCollector& /*collector*/) {}
  /// Called for each window that fires.
  virtual void execute(const TupleWindow& window) = 0;
  virtual void cleanup() {}
  /// The settings must be the same for each instance.
  virtual const WindowSettings& getWindowSettings() const = 0;
};

/// A windowed bolt with Storm's setters. They return the base class, which cannot be copied as the bolt that it is,
/// so call them in the bolt's constructor or on a named bolt, or chain them on `windowed(Sum())`.
class BaseWindowedBolt : public IWindowedBolt, public WindowSetters<BaseWindowedBolt> {
 public:
  const WindowSettings& getWindowSettings() const override { return settings_; }

 private:
  friend WindowSetters<BaseWindowedBolt>;
  WindowSettings& settings() { return settings_; }

  WindowSettings settings_;
  template <class>
  friend class Windowed;
};

/// A windowed bolt with checkpointed state. A rollback empties its window, whose tuples are replayed.
class BaseStatefulWindowedBolt : public BaseWindowedBolt, public IStateful {};

/// A windowed bolt that folds each tuple into its windows' aggregates at once, and keeps no untracked tuple. Its
/// execute() reads TupleWindow::getAggregate(). Length and slide are both durations, or are the same count.
class BaseAggregatingWindowedBolt : public BaseWindowedBolt {
 public:
  /// `aggregate` starts as null. Tuples come in the order of their arrival.
  virtual void add(Value& aggregate, const Tuple& input) = 0;
  /// Called for sessions on event time, when a tuple bridges the gap between two. By default it throws
  /// teacup::Error.
  virtual void merge(Value& aggregate, const Value& later);
};

/// A factory for copies of a bolt, with the same setters.
template <class Bolt>
class Windowed : public WindowSetters<Windowed<Bolt>> {
 public:
  explicit Windowed(Bolt prototype) : prototype_(std::move(prototype)) {}
  Bolt operator()() const { return prototype_; }

 private:
  friend WindowSetters<Windowed>;
  WindowSettings& settings() { return static_cast<BaseWindowedBolt&>(prototype_).settings(); }

  Bolt prototype_;
};

/// Lets setters be chained on a bolt, as in `builder.setBolt("sum", windowed(Sum()).withTumblingWindow(Count{5}))`.
template <std::derived_from<BaseWindowedBolt> Bolt>
Windowed<Bolt> windowed(Bolt bolt) {
  return Windowed<Bolt>(std::move(bolt));
}

/// TopologyBuilder calls this to run the bolt as a rich bolt.
std::unique_ptr<IRichBolt> adapt(std::unique_ptr<IWindowedBolt> bolt);

}  // namespace teacup
