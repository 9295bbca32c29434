#pragma once

#include <teacup/state/stateful_bolt.hpp>

namespace teacup {

/// A timer is its domain, its time and its key.
struct KeyedTimer {
  /// Which time it follows.
  enum class Domain {
    /// It fires when the cluster's clock reaches its time.
    Clock,
    /// It fires when every on-time tuple up to and with its time has come, or at the end of the input.
    EventTime,
  };

  /// Which time it follows.
  Domain domain;
  /// In milliseconds.
  std::int64_t time;
  /// Any value that a state can hold.
  Value key;

  /// Member by member.
  bool operator==(const KeyedTimer&) const = default;
};

/// One task's timers, which are part of its checkpoints. Setting one that is set, or cancelling one that is not,
/// does nothing.
class KeyedTimers {
 public:
  virtual ~KeyedTimers() = default;
  /// Throws teacup::Error for one on event time, unless the bolt has that.
  virtual void set(const KeyedTimer& timer) = 0;
  /// So that it does not fire.
  virtual void cancel(const KeyedTimer& timer) = 0;
};

/// A stateful bolt with timers. They fire between its other calls, in the order of their times and keys.
class BaseTimerBolt : public IComponent, public IStateful {
 public:
  /// As for a window on event time.
  struct EventTime {
    /// It holds milliseconds.
    std::string field;
    /// How far out of order tuples may come.
    std::chrono::milliseconds lag{0};
    /// How often the watermark moves.
    std::chrono::milliseconds watermarkInterval{1000};
  };

  /// Where its inputs have their times, for timers on event time and TopologyContext::getWatermark. It is given
  /// late tuples too.
  virtual std::optional<EventTime> getEventTime() const { return std::nullopt; }
  /// As for an IRichBolt.
  virtual void prepare(const Config& /*conf*/, TopologyContext& /*context*/, OutputCollector& /*collector*/) {}
  /// After prepare(), and before initState(). `timers` outlives the bolt.
  virtual void initTimers(KeyedTimers& timers) = 0;
  /// As for an IRichBolt.
  virtual void execute(const Tuple& input) = 0;
  /// Once for each timer, which is then no longer set.
  virtual void onTimer(const KeyedTimer& timer) = 0;
  /// As for an IRichBolt.
  virtual void cleanup() {}
};

/// How the builder makes a rich bolt of it.
std::unique_ptr<IRichBolt> adapt(std::unique_ptr<BaseTimerBolt> bolt);

}  // namespace teacup
