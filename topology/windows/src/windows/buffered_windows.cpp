#include <unordered_map>
#include <unordered_set>

#include "windows/stragglers.hpp"
#include "windows/window_buffer.hpp"

namespace teacup {
namespace {

/// Sorts tuples by their times, deals them out to their keys' buffers, and fires those in the order of their ends.
class BufferedWindows final : public Windows {
 public:
  BufferedWindows(const Shape& shape, Owner& owner) : shape_(shape), owner_(owner), stragglers_(shape_, owner) {}

  void add(const Tuple& tuple, std::int64_t time) override {
    // A window with a count has no place of its own for a tuple that comes behind, so that joins the next.
    if (!byTime()) time = std::max(time, closedUpTo_ + 1);
    HeldTuple held = owner_.held.hold(tuple, time);
    if (time <= closedUpTo_ && shape_.endFor(time) <= closedUpTo_) {
      stragglers_.add(std::move(held), owner_.keyOf(tuple), closedUpTo_);
    } else if (time <= closedUpTo_ || shape_.inOrder) {
      admit(std::move(held));
    } else {
      waiting_.push_back(std::move(held));
      std::ranges::push_heap(waiting_, std::greater(), &HeldTuple::at);
    }
  }

  void advanceTo(std::int64_t time) override {
    admitUpTo(time);
    fireUpTo(time);
  }

  bool hasGathered() const override { return stragglers_.hasGathered(); }
  void fireGathered() override { stragglers_.fireGathered(); }

  std::int64_t finish() override {
    const std::int64_t before = closedUpTo_;
    admitUpTo(INT64_MAX);
    if (byTime()) {
      while (const std::optional<Slot> next = nextDue()) fireUpTo(next->first);
      closedUpTo_ = shape_.inOrder ? before : std::max(before, lastEnd_);
      for (auto& entry : byKey_) entry.second.reopenAfter(closedUpTo_);
      return closedUpTo_;
    }
    std::set<Value> keys;
    for (const auto& entry : byKey_) keys.insert(entry.first);
    for (const Value& key : keys) change(key, [](WindowBuffer& buffer) { buffer.finish(); });
    return closedUpTo_;
  }

  bool hasUnseenTuples() const override {
    return !waiting_.empty() || stragglers_.hasGathered() || stragglers_.nextOpen() != nullptr ||
           std::ranges::any_of(byKey_, [](const auto& entry) { return entry.second.hasNew(); });
  }

  void forEachHeld(const std::function<void(const Tuple&)>& visit) const override {
    for (const HeldTuple& held : waiting_) visit(held.tuple);
    for (const auto& entry : byKey_) {
      if (entry.second.holdsTrackedTuples()) std::ranges::for_each(entry.second.live(), std::ref(visit));
    }
    stragglers_.forEachHeld(visit);
  }

  void restore(KeyValueState& state, std::vector<HeldTuple> tuples) override {
    stragglers_.restore(state.get(stragglersKey()), tuples);
    std::map<Value, std::vector<HeldTuple>> byKey;
    for (HeldTuple& held : tuples) byKey[owner_.keyOf(held.tuple)].push_back(std::move(held));
    for (auto& [key, own] : byKey) {
      std::span<HeldTuple> left(own);
      if (const Value* saved = state.find(bufferKey(key)))
        change(key, [&](WindowBuffer& buffer) { buffer.restore(*saved, left); });
      std::ranges::move(left, std::back_inserter(waiting_));
    }
    std::ranges::make_heap(waiting_, std::greater(), &HeldTuple::at);
    state_ = &state;
  }

  void save() override {
    for (const Value& key : std::exchange(changed_, {})) {
      const auto found = byKey_.find(key);
      found != byKey_.end() ? state_->put(bufferKey(key), found->second.save()) : state_->remove(bufferKey(key));
    }
    if (const Value saved = stragglers_.save(); saved != state_->get(stragglersKey()))
      state_->put(stragglersKey(), saved);
  }

 private:
  using Slot = Stragglers::Slot;

  static Value bufferKey(const Value& key) { return Value::list({kBufferKind, key}); }
  static Value stragglersKey() { return Value::list({kStragglersKind}); }
  bool byTime() const { return shape_.length.isTime && shape_.slide.isTime; }

  void admitUpTo(std::int64_t time) {
    while (!waiting_.empty() && waiting_.front().at.time <= time) {
      std::ranges::pop_heap(waiting_, std::greater(), &HeldTuple::at);
      HeldTuple first = std::move(waiting_.back());
      waiting_.pop_back();
      admit(std::move(first));
    }
  }

  void admit(HeldTuple held) {
    fireUpTo(held.at.time - 1);
    change(owner_.keyOf(held.tuple), [&](WindowBuffer& buffer) { buffer.add(std::move(held)); });
  }

  std::optional<Slot> nextDue() const {
    const Slot* open = stragglers_.nextOpen();
    if (due_.empty()) return open != nullptr ? std::optional(*open) : std::nullopt;
    return open != nullptr ? std::min(*open, *due_.begin()) : *due_.begin();
  }

  void fireUpTo(std::int64_t time) {
    const auto isDue = [time](const Slot* slot) { return slot != nullptr && slot->first <= time; };
    while (isDue(due_.empty() ? nullptr : &*due_.begin()) || isDue(stragglers_.nextOpen())) {
      const Slot slot = nextDue().value_or(Slot());
      if (due_.contains(slot)) change(slot.second, [&](WindowBuffer& buffer) { buffer.advanceTo(slot.first); });
      if (const Slot* open = stragglers_.nextOpen(); open == nullptr || *open != slot) continue;
      fire({{}, 0, {}, slot.first - shape_.length.amount, slot.first}, slot.second, false);
      if (shape_.keyed && !byKey_.contains(slot.second)) stragglers_.forgetExpired(slot.second);
    }
    closedUpTo_ = std::max(closedUpTo_, time);
  }

  void fire(TupleWindow&& window, const Value& key, bool holdsTracked) {
    lastEnd_ = std::max(lastEnd_, window.getEndTimestamp());
    stragglers_.fireWith(std::move(window), key, holdsTracked);
  }

  /// Every change to a buffer goes through here.
  template <class Change>
  void change(const Value& key, const Change& apply) {
    auto found = shape_.keyed ? byKey_.find(key) : byKey_.begin();
    if (found == byKey_.end()) {
      found = byKey_
                  .try_emplace(key, shape_, owner_, closedUpTo_,
                               [this, key](TupleWindow&& window, bool holdsTracked) {
                                 fire(std::move(window), key, holdsTracked);
                               })
                  .first;
    }
    WindowBuffer& buffer = found->second;
    if (shape_.slide.isTime && buffer.live().empty()) buffer.advanceTo(closedUpTo_);
    const std::optional<std::int64_t> before = buffer.nextDue();
    apply(buffer);
    if (const std::optional<std::int64_t> after = buffer.nextDue(); after != before) {
      if (before) due_.erase({*before, key});
      if (after) due_.emplace(*after, key);
    }
    if (state_ != nullptr) changed_.insert(key);
    if (!shape_.keyed || !buffer.live().empty()) return;
    buffer.forgetExpired();  // The key may never come again.
    stragglers_.forgetExpired(key);
    byKey_.erase(found);
  }

  Shape shape_;
  Owner& owner_;
  std::vector<HeldTuple> waiting_;  // For their time to come: a heap.
  std::unordered_map<Value, WindowBuffer> byKey_;
  std::set<Slot> due_;
  Stragglers stragglers_;
  std::int64_t closedUpTo_ = INT64_MIN, lastEnd_ = INT64_MIN;
  KeyValueState* state_ = nullptr;
  std::unordered_set<Value> changed_;
};

}  // namespace

std::unique_ptr<Windows> bufferedWindows(const Windows::Shape& shape, Windows::Owner& owner) {
  return std::make_unique<BufferedWindows>(shape, owner);
}

}  // namespace teacup
