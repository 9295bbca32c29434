#pragma once

#include "panes.hpp"
#include "results.hpp"

namespace teacup::streams::detail {

/// The aggregates of one task's open windows, for all keys. It acks a tuple once all of its windows have fired.
class WindowStore {
 public:
  /// What it works with.
  struct Tools {
    Accumulators& accumulators;
    StageContext& stages;
    Results& results;
  };
  /// An entry of a checkpoint, which is stored as [kind, end, key] → [start, aggregate].
  struct Saved {
    static Value keyFor(std::string_view kind, std::int64_t end, const Value& key) {
      return Value::list({kind, end, key});
    }

    std::string_view kind;
    Value key;
    std::int64_t start, end;
    Accumulators::Slot slot;
    /// Before a rescale, the key's task had fired the windows that end by then.
    std::int64_t firedUpTo;
  };

  virtual ~WindowStore() = default;

  /// A Combiner's tuple, whose elements lie from `first` to `last`. What it brings to a window that has closed is
  /// gathered.
  virtual void add(const Tuple& input, std::int64_t first, std::int64_t last) = 0;
  /// Fires the windows that end by then, in the order of their ends.
  virtual void advanceTo(std::int64_t time) = 0;
  /// That of the last open window, if there is one.
  virtual std::optional<std::int64_t> lastEnd() const = 0;
  /// Drops the open windows.
  virtual void discard() {}
  virtual bool hasGathered() const = 0;
  virtual void fireGathered() = 0;
  virtual void forEachHeld(const std::function<void(const Tuple&)>& visit) const = 0;

  virtual void restore(const Saved& saved) = 0;
  /// Puts what has changed into `state`.
  virtual void save() = 0;

  std::int64_t closedUpTo = INT64_MIN;
  /// Exactly once, where checkpoints go.
  KeyValueState* state = nullptr;
};

/// With `keepsStarts`, a window starts with the first of its elements.
std::unique_ptr<WindowStore> paneStore(const WindowStore::Tools& tools, Panes panes, bool keepsStarts);
std::unique_ptr<WindowStore> sessionStore(const WindowStore::Tools& tools, std::int64_t gap);

}  // namespace teacup::streams::detail
