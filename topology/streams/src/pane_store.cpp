#include <boost/unordered/unordered_flat_map.hpp>

#include "bolt_plan.hpp"
#include "window_store.hpp"

namespace teacup::streams::detail {
namespace {

/// Has an aggregate for each key in each pane, and merges those of a window when it fires.
class PaneStore final : public WindowStore {
 public:
  PaneStore(const Tools& tools, Panes panes, bool keepsStarts)
      : tools_(tools), accumulators_(tools.accumulators), panes_(panes), keepsStarts_(keepsStarts) {
    for (std::int64_t span = panes.slide * kFanOut; span * 2 <= panes.length; span *= kFanOut)
      levels_.push_back({span});
  }

  void add(const Tuple& input, std::int64_t first, std::int64_t last) override {
    int uses = 0;
    std::int64_t end = panes_.windowEnd(last);
    for (; end <= closedUpTo && end < last + panes_.length; end += panes_.slide, ++uses)
      put(gathered_[end], input, first);
    if (end < last + panes_.length) {
      put(open_[panes_.paneEnd(last)], input, first);
      for (Level& level : levels_) forgetRun(level, level.runs.find(level.endOfRun(last)));
      ++uses;
    }
    if (uses == 0 || !input.isTracked()) return tools_.stages.ack(input);
    if (uses > 1) furtherUses_[&input.data()] = uses - 1;
  }

  void advanceTo(std::int64_t time) override {
    while (!open_.empty()) {
      const std::int64_t end = panes_.windowEnd(std::max(open_.begin()->first, closedUpTo + 1));
      if (end > time) break;
      fireWindow(closedUpTo = end);
      while (!open_.empty() && open_.begin()->first <= end + panes_.slide - panes_.length) dropFirst(open_, kPane);
      forgetRunsBefore(open_.empty() ? INT64_MAX : end + panes_.slide - panes_.length);
    }
    closedUpTo = std::max(closedUpTo, time);
    if (closedUpTo >= latestFiring_) firedBeforeRescale_.clear();
  }

  std::optional<std::int64_t> lastEnd() const override {
    if (open_.empty()) return std::nullopt;
    return panes_.windowEnd(open_.rbegin()->first + panes_.length) - panes_.slide;
  }
  void discard() override {
    forgetRunsBefore(INT64_MAX);
    while (!open_.empty()) dropFirst(open_, kPane);
  }

  bool hasGathered() const override { return !gathered_.empty(); }
  void fireGathered() override {
    for (; !gathered_.empty(); dropFirst(gathered_, kFurther))
      fire(gathered_.begin()->second, gathered_.begin()->first, true);
  }

  void forEachHeld(const std::function<void(const Tuple&)>& visit) const override {
    for (const ByEnd* tables : {&open_, &gathered_}) {
      for (const auto& table : *tables) {
        for (const Entry& entry : table.second.entries) std::ranges::for_each(entry.tracked, std::cref(visit));
      }
    }
  }

  void restore(const Saved& saved) override {
    Table& table = (saved.kind == kPane ? open_ : gathered_)[saved.end];
    table.places.emplace(saved.key, table.entries.size());
    table.entries.push_back({.key = saved.key, .start = saved.start, .slot = saved.slot, .isStored = true});
    if (saved.firedUpTo <= closedUpTo) return;
    firedBeforeRescale_[saved.key] = saved.firedUpTo;
    latestFiring_ = std::max(latestFiring_, saved.firedUpTo);
  }
  void save() override {
    saveChanges(open_, kPane);
    saveChanges(gathered_, kFurther);
  }

 private:
  static constexpr std::string_view kPane = "pane", kFurther = "further";
  struct Entry {
    Value key;
    std::int64_t start;
    Accumulators::Slot slot;
    bool isStored = false, hasChanged = false;
    std::vector<Tuple> tracked = {};
  };
  /// In the order in which the keys came, which unlike a hash table's is the same in every build.
  struct Table {
    std::vector<Entry> entries;
    boost::unordered_flat_map<Value, std::size_t, std::hash<Value>> places;
    std::vector<std::size_t> changed;
  };
  using ByEnd = std::map<std::int64_t, Table>;
  /// For windows of many panes: runs of panes that have been merged once, so that a firing need not visit each.
  struct Level {
    std::int64_t endOfRun(std::int64_t time) const { return Panes{span, span}.windowEnd(time); }

    std::int64_t span;
    ByEnd runs = {};
  };
  static constexpr std::int64_t kFanOut = 8;

  void put(Table& table, const Tuple& input, std::int64_t first) {
    const Value &key = input.getValue(kKey), &partial = input.getValue(kPartial);
    const auto [place, isNew] = table.places.try_emplace(key, table.entries.size());
    if (isNew) table.entries.push_back({key, first, accumulators_.start(partial)});
    Entry& entry = table.entries[place->second];
    if (!isNew) accumulators_.absorb(entry.slot, partial);
    entry.start = std::min(entry.start, first);
    if (input.isTracked()) entry.tracked.push_back(input);
    if (state != nullptr && !std::exchange(entry.hasChanged, true)) table.changed.push_back(place->second);
  }

  void fireWindow(std::int64_t end) {
    const auto past = open_.upper_bound(end);
    if (std::next(open_.begin()) == past) return fire(open_.begin()->second, end, false);
    gather(merged_, end - panes_.length, end, levels_.size());
    fire(merged_, end, false);
    empty(merged_);
  }

  /// Merges the panes that end after `from` and by `to`, with the help of the first `levels`.
  void gather(Table& into, std::int64_t from, std::int64_t to, std::size_t levels) {
    for (auto pane = open_.upper_bound(from); pane != open_.end() && pane->first <= to;) {
      std::size_t fitting = levels;
      while (fitting > 0 && !liesWithin(levels_[fitting - 1], pane->first, from, to)) --fitting;
      if (fitting == 0) {
        mergeInto(into, pane++->second);
        continue;
      }
      Level& level = levels_[fitting - 1];
      const auto [run, isNew] = level.runs.try_emplace(level.endOfRun(pane->first));
      if (isNew) gather(run->second, run->first - level.span, run->first, fitting - 1);
      mergeInto(into, run->second);
      pane = open_.upper_bound(run->first);
    }
  }
  static bool liesWithin(const Level& level, std::int64_t pane, std::int64_t from, std::int64_t to) {
    const std::int64_t end = level.endOfRun(pane);
    return end - level.span >= from && end <= to;
  }

  void mergeInto(Table& into, const Table& later) {
    for (const Entry& part : later.entries) {
      const auto [place, isNew] = into.places.try_emplace(part.key, into.entries.size());
      if (isNew) into.entries.push_back({part.key, part.start, accumulators_.copy(part.slot)});
      Entry& whole = into.entries[place->second];
      if (!isNew) accumulators_.merge(whole.slot, part.slot);
      if (!part.tracked.empty()) append(whole.tracked, part.tracked);
    }
  }
  void empty(Table& table) {
    for (const Entry& entry : table.entries) accumulators_.drop(entry.slot);
    table.entries.clear();
    table.places.clear();
  }

  void forgetRun(Level& level, ByEnd::iterator run) {
    if (run == level.runs.end()) return;
    empty(run->second);
    level.runs.erase(run);
  }
  void forgetRunsBefore(std::int64_t start) {
    for (Level& level : levels_) {
      while (!level.runs.empty() && level.runs.begin()->first - level.span < start)
        forgetRun(level, level.runs.begin());
    }
  }

  void fire(const Table& table, std::int64_t end, bool further) {
    for (const Entry& entry : table.entries) {
      const auto fired = firedBeforeRescale_.find(entry.key);
      if (!further && fired != firedBeforeRescale_.end() && end <= fired->second) continue;
      tools_.results.fire(entry.key, entry.slot, {keepsStarts_ ? entry.start : end - panes_.length, end, further},
                          entry.tracked);
    }
  }

  void dropFirst(ByEnd& tables, std::string_view kind) {
    const auto table = tables.extract(tables.begin());
    for (const Entry& entry : table.mapped().entries) {
      accumulators_.drop(entry.slot);
      if (entry.isStored) state->remove(Saved::keyFor(kind, table.key(), entry.key));
      for (const Tuple& tuple : entry.tracked) release(tuple);
    }
  }

  void release(const Tuple& tuple) {
    const auto found = furtherUses_.find(&tuple.data());
    if (found == furtherUses_.end()) return tools_.stages.ack(tuple);
    if (--found->second == 0) furtherUses_.erase(found);
  }

  void saveChanges(ByEnd& tables, std::string_view kind) {
    for (auto& [end, table] : tables) {
      for (const std::size_t place : std::exchange(table.changed, {})) {
        Entry& entry = table.entries[place];
        state->put(Saved::keyFor(kind, end, entry.key), Value::list({entry.start, accumulators_.save(entry.slot)}));
        entry.isStored = true;
        entry.hasChanged = false;
      }
    }
  }

  Tools tools_;
  Accumulators& accumulators_;
  Panes panes_;
  bool keepsStarts_;
  ByEnd open_;                 // Panes that have a window to come.
  ByEnd gathered_;             // Windows that have closed.
  std::vector<Level> levels_;  // The shortest runs first.
  Table merged_;
  /// Until the task has caught up after a rescale, this says for some keys up to when their windows have fired.
  std::map<Value, std::int64_t> firedBeforeRescale_;
  std::int64_t latestFiring_ = INT64_MIN;
  boost::unordered_flat_map<const teacup::detail::TupleData*, int> furtherUses_;
};

}  // namespace

std::unique_ptr<WindowStore> paneStore(const WindowStore::Tools& tools, Panes panes, bool keepsStarts) {
  return std::make_unique<PaneStore>(tools, panes, keepsStarts);
}

}  // namespace teacup::streams::detail
