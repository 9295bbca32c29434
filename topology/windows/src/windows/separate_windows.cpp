#include <teacup/errors.hpp>

#include <boost/unordered/unordered_flat_map.hpp>

#include <set>
#include <unordered_map>

#include "windows/windows.hpp"

namespace teacup {
namespace {

/// Puts each tuple straight into its windows, whatever the order of the times.
class SeparateWindows final : public Windows {
 public:
  SeparateWindows(const Shape& shape, Owner& owner, BaseAggregatingWindowedBolt* aggregator)
      : shape_(shape), owner_(owner), aggregator_(aggregator) {}

  void add(const Tuple& tuple, std::int64_t time) override {
    if (shape_.inOrder) advanceTo(time - 1);
    const Value key = owner_.keyOf(tuple);
    if (aggregator_ == nullptr) return sessionFor(key, time).tuples.push_back(owner_.held.hold(tuple, time));
    if (shape_.sessions) {
      fold(sessionFor(key, time), tuple);
    } else if (!shape_.length.isTime) {
      addToCount(key, tuple, time);
    } else {
      for (std::int64_t end = shape_.endFor(time); end < time + shape_.length.amount; end += shape_.slide.amount)
        fold(windowFor(key, end), tuple);
    }
    if (!tuple.isTracked() || (!tuple.isAnswered() && !windowsLeft_.contains(&tuple.data()))) owner_.expire(tuple);
  }

  void advanceTo(std::int64_t time) override {
    // A key may have a great many windows, so those that have fired go all at once.
    while (!due_.empty() && due_.begin()->first <= time) {
      auto due = due_.extract(due_.begin());
      std::ranges::sort(due.mapped());
      for (const Value& key : due.mapped()) fireAt(key, due.key());
    }
    for (const Value& key : spent_) dropFired(key);
    spent_.clear();
    closedUpTo_ = std::max(closedUpTo_, time);
  }

  bool hasGathered() const override { return !gathered_.empty(); }
  void fireGathered() override {
    for (const Value& key : std::exchange(gathered_, {}))
      fireEach(key, [this](const Open& open) { return isGathered(open); });
  }

  std::int64_t finish() override {
    const std::int64_t before = closedUpTo_;
    while (!due_.empty()) advanceTo(due_.rbegin()->first);
    std::set<Value> keys;
    for (const auto& entry : byKey_) keys.insert(entry.first);
    for (const Value& key : keys) fireEach(key, [](const Open&) { return true; });
    return closedUpTo_ = shape_.inOrder ? before : closedUpTo_;
  }

  bool hasUnseenTuples() const override { return !byKey_.empty(); }
  void forEachHeld(const std::function<void(const Tuple&)>& visit) const override {
    for (const auto& entry : byKey_) {
      for (const Open& open : entry.second.windows) {
        for (const HeldTuple& held : open.tuples) visit(held.tuple);
      }
    }
  }

  // Sessions of tuples follow from the tuples.
  void restore(KeyValueState& state, std::vector<HeldTuple> tuples) override {
    for (HeldTuple& held : tuples)
      sessionFor(owner_.keyOf(held.tuple), held.at.time).tuples.push_back(std::move(held));
    state.forEach([this](const Value& stored, const Value& saved) {
      if (!stored.is(Value::Type::List) || stored.asList()[0] != Value(kWindowsOf)) return;
      const Value& key = stored.asList()[1];
      for (auto at = saved.asList().begin(); at != saved.asList().end(); at += 3)
        schedule(key, byKey_[key].windows.emplace_back(Open{at[0].asLong(), at[1].asLong(), at[2]}));
    });
    if (aggregator_ != nullptr) state_ = &state;
  }

  void save() override {
    for (const Value& key : std::exchange(changed_, {})) {
      const auto found = byKey_.find(key);
      if (found == byKey_.end()) {
        state_->remove(Value::list({kWindowsOf, key}));
      } else if (std::exchange(found->second.changed, false)) {
        ValueList saved;
        for (const Open& open : found->second.windows)
          saved.insert(saved.end(), {open.start, open.end, open.aggregate});
        state_->put(Value::list({kWindowsOf, key}), std::move(saved));
      }
    }
  }

 private:
  static constexpr std::string_view kWindowsOf = "windows of";
  struct Open {
    /// For a count, how many tuples it has.
    std::int64_t start;
    std::int64_t end;
    Value aggregate = {};
    /// With an aggregate, only those that are tracked.
    std::vector<HeldTuple> tuples = {};
    /// Where it stands in due_. A session's end may have moved on since.
    std::int64_t dueAt = INT64_MIN;
    bool hasFired = false;
  };
  struct OfKey {
    std::vector<Open> windows;  // By their ends.
    bool changed = false, isSpent = false;
  };

  bool isGathered(const Open& open) const { return shape_.length.isTime && open.end <= closedUpTo_; }

  OfKey& change(const Value& key) {
    OfKey& own = byKey_[key];
    if (state_ != nullptr && !std::exchange(own.changed, true)) changed_.push_back(key);
    return own;
  }

  void schedule(const Value& key, Open& open) {
    if (isGathered(open)) {
      gathered_.insert(key);
    } else if (shape_.length.isTime && open.dueAt <= closedUpTo_) {
      due_[open.dueAt = open.end].push_back(key);
    }
  }

  Open& windowFor(const Value& key, std::int64_t end) {
    std::vector<Open>& windows = change(key).windows;
    auto found = std::ranges::lower_bound(windows, end, {}, &Open::end);
    if (found == windows.end() || found->end != end)
      schedule(key, *(found = windows.insert(found, Open{end - shape_.length.amount, end})));
    return *found;
  }

  Open& sessionFor(const Value& key, std::int64_t time) {
    const std::int64_t end = time + shape_.length.amount;
    std::vector<Open>& windows = change(key).windows;
    auto found = std::ranges::lower_bound(windows, time, {}, &Open::end);
    if (found == windows.end() || found->start > end) found = windows.insert(found, Open{time, end});
    found->start = std::min(found->start, time);
    found->end = std::max(found->end, end);
    if (const auto next = found + 1; next != windows.end() && next->start <= found->end) {
      if (aggregator_ != nullptr) aggregator_->merge(found->aggregate, next->aggregate);
      if (found->tuples.size() < next->tuples.size()) found->tuples.swap(next->tuples);
      std::ranges::move(next->tuples, std::back_inserter(found->tuples));
      found->end = next->end;
      windows.erase(next);
    }
    schedule(key, *found);
    return *found;
  }

  void addToCount(const Value& key, const Tuple& tuple, std::int64_t time) {
    std::vector<Open>& windows = change(key).windows;
    if (windows.empty()) windows.push_back({0, time});
    windows[0].end = time;
    fold(windows[0], tuple);
    if (++windows[0].start == shape_.length.amount) fireEach(key, [](const Open&) { return true; });
  }

  void fold(Open& open, const Tuple& tuple) {
    aggregator_->add(open.aggregate, tuple);
    if (!tuple.isTracked()) return;
    open.tuples.push_back({tuple, {}});
    ++windowsLeft_[&tuple.data()];
  }

  void fireAt(const Value& key, std::int64_t time) {
    const auto found = byKey_.find(key);
    if (found == byKey_.end()) return;
    const auto open = std::ranges::lower_bound(found->second.windows, time, {}, &Open::end);
    if (open == found->second.windows.end() || open->dueAt != time || open->hasFired) return;
    if (open->end > time) return due_[open->dueAt = open->end].push_back(key);
    if (!std::exchange(found->second.isSpent, true)) spent_.push_back(key);
    fire(key, *open);
  }

  void dropFired(const Value& key) {
    OfKey& own = change(key);
    own.isSpent = false;
    std::erase_if(own.windows, [](const Open& open) { return open.hasFired; });
    if (own.windows.empty()) byKey_.erase(key);
  }

  template <class Chosen>
  void fireEach(const Value& key, const Chosen& isChosen) {
    const auto found = byKey_.find(key);
    if (found == byKey_.end() || std::ranges::none_of(found->second.windows, isChosen)) return;
    for (Open& open : found->second.windows) {
      if (isChosen(open)) fire(key, open);
    }
    dropFired(key);
  }

  void fire(const Value& key, Open& open) {
    if (aggregator_ == nullptr) std::ranges::sort(open.tuples, {}, &HeldTuple::at);
    std::vector<Tuple> tuples;
    tuples.reserve(open.tuples.size());
    for (const HeldTuple& held : open.tuples) tuples.push_back(held.tuple);
    const std::span<const Tuple> shown =
        aggregator_ == nullptr ? std::span<const Tuple>(tuples) : std::span<const Tuple>();
    const auto start = shape_.length.isTime ? std::optional(open.start) : std::nullopt;
    owner_.fire(TupleWindow(shown, shown.size(), {}, start, open.end)
                    .with(key, std::move(open.aggregate), isGathered(open)),
                tuples);
    for (const HeldTuple& held : open.tuples) {
      if (aggregator_ == nullptr) {
        owner_.held.forget(held.at.id);
      } else if (--windowsLeft_[&held.tuple.data()] > 0) {
        continue;
      }
      windowsLeft_.erase(&held.tuple.data());
      owner_.expire(held.tuple);
    }
    open.tuples = {};
    open.hasFired = true;
  }

  Shape shape_;
  Owner& owner_;
  BaseAggregatingWindowedBolt* aggregator_;
  boost::unordered_flat_map<Value, OfKey, std::hash<Value>> byKey_;
  std::map<std::int64_t, std::vector<Value>> due_;
  std::set<Value> gathered_;
  std::unordered_map<const detail::TupleData*, int> windowsLeft_;
  std::int64_t closedUpTo_ = INT64_MIN;
  KeyValueState* state_ = nullptr;
  std::vector<Value> changed_, spent_;
};

}  // namespace

void BaseAggregatingWindowedBolt::merge(Value& /*aggregate*/, const Value& /*later*/) {
  throw Error("two sessions have met, so the bolt must override merge");
}

std::unique_ptr<Windows> separateWindows(const Windows::Shape& shape, Windows::Owner& owner,
                                         BaseAggregatingWindowedBolt* aggregator) {
  return std::make_unique<SeparateWindows>(shape, owner, aggregator);
}

}  // namespace teacup
