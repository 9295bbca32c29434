#pragma once

#include "state/marks.hpp"
#include "windows/firing.hpp"
#include "windows/marks.hpp"
#include "windows/window_time.hpp"

namespace teacup {

/// A windowed bolt of Teacup's own implements this too, to do what a user's cannot.
class WindowOperator {
 public:
  struct Description {
    Fields keyFields = {};
    bool holdsTuples = true;
    /// Its further firings give the rows that are new, and replace nothing.
    bool isJoin = false;
    /// It takes the results of windows, one window at a time, and can take a result back.
    bool followsWindows = false;
    bool followsEventTime = false;
    /// Each input has the fields of a stream's combiner.
    bool takesCombinedInput = false;
    /// Its time comes from makeTime().
    bool hasOwnTime = false;
    /// Every open window fires at each watermark interval, if it has changed.
    bool firesAtOnce = false;
    /// If this is set, it gives an input's key in place of the key fields.
    std::function<Value(const Tuple&)> keyOf = {};
  };

  virtual Description describe() const = 0;
  virtual ComponentTraits amend(ComponentTraits traits) const = 0;
  virtual std::unique_ptr<Contents> makeAggregates() = 0;
  virtual std::unique_ptr<WindowTime> makeTime(TopologyContext& context) = 0;
  /// Throws teacup::Error if the bolt cannot go on from these entries. It may add one of its own.
  virtual void checkStored(KeyValueState& state) = 0;

  /// Is called in place of execute().
  virtual void fire(const Firing& firing) = 0;
  /// Acks an input that no window needs any more, once all that stems from it has been emitted.
  virtual void ack(const Tuple& input) = 0;
  /// Is called when every window that ends by the closure has fired. An idle task has no other either.
  virtual void afterFirings(const Closure& closure, bool isIdle) = 0;

 protected:
  ~WindowOperator() = default;
};

/// A bolt with its own time stores how far that has come under this key.
inline constexpr std::string_view kClosedKey = "closed";

/// These are the places in a tuple from a stream's combiner. Only the first two are there without event time. The
/// count of elements is -1 for a result that is taken back. The last is there only for a stream of late tuples.
enum CombinedField : std::size_t { kKey, kPartial, kFirstTime, kLastTime, kCount, kOriginal };

}  // namespace teacup
