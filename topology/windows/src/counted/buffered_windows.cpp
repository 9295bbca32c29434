#include <teacup/text.hpp>

#include <set>
#include <unordered_map>
#include <unordered_set>

#include "counted/counted_windows.hpp"
#include "counted/window_buffer.hpp"

namespace teacup {
namespace {

/// Sorts tuples by their times, deals them out to their keys' buffers, and fires those in the order of their ends.
class BufferedWindows final : public Windows {
 public:
  BufferedWindows(const WindowPlan& plan, const WindowGrid& grid, Owner& owner)
      : shared_{*plan.settings.length, plan.settings.slide, grid, plan.isKeyed(), owner},
        comeInOrder_(!plan.hasTimestamps()) {}

  // A window with a count has no place of its own for a tuple that comes behind, so that joins the next.
  void add(const Tuple& tuple, Times times) override {
    HeldTuple held = shared_.held.hold(tuple, std::max(times.last, closedUpTo_ + 1));
    if (comeInOrder_) {
      admit(std::move(held));
      return;
    }
    waiting_.push_back(std::move(held));
    std::ranges::push_heap(waiting_, std::greater(), &HeldTuple::at);
  }
  bool areOpen(const Tuple& /*tuple*/, Times times, std::int64_t closedUpTo) const override {
    return times.last > closedUpTo;
  }

  void advanceTo(std::int64_t time) override {
    admitUpTo(time);
    fireUpTo(time);
  }
  void fireAll() override {
    admitUpTo(INT64_MAX);
    std::set<Value> keys;
    for (const auto& entry : byKey_) keys.insert(entry.first);
    for (const Value& key : keys) change(key, [](WindowBuffer& buffer) { buffer.finish(); });
  }

  std::size_t bytes() const override { return waiting_.size() * (sizeof(HeldTuple) + sizeof(detail::TupleData)); }
  bool hasUnfired() const override {
    return !waiting_.empty() ||
           std::ranges::any_of(byKey_, [](const auto& entry) { return entry.second.hasNew(); });
  }
  void forEachOpen(const OpenVisitor& visit) const override {
    const auto visitTuples = [&visit](const Value& key, std::size_t tuples, std::string_view remark) {
      return visit({key, {}, [&] { return Value(text::cat(text::count(tuples, "tuple"), remark)); }});
    };
    bool goesOn = waiting_.empty() || visitTuples(Value(), waiting_.size(), " ahead of the watermark");
    for (auto at = byKey_.begin(); goesOn && at != byKey_.end(); ++at) {
      if (at->second.hasNew()) goesOn = visitTuples(at->first, at->second.live().size(), "");
    }
  }
  void forEachHeld(const std::function<void(const Tuple&)>& visit) const override {
    for (const HeldTuple& held : waiting_) visit(held.tuple);
    for (const auto& entry : byKey_) {
      if (entry.second.holdsTrackedTuples()) std::ranges::for_each(entry.second.live(), std::ref(visit));
    }
  }

  void restore(KeyValueState& state) override {
    std::map<Value, std::vector<HeldTuple>> byKey;
    for (HeldTuple& held : shared_.held.storeIn(state))
      byKey[shared_.owner.keyOf(held.tuple)].push_back(std::move(held));
    for (auto& [key, own] : byKey) {
      std::span<HeldTuple> left(own);
      if (const Value* saved = state.find(bufferKey(key))) {
        change(key, [&](WindowBuffer& buffer) { buffer.restore(*saved, left); });
      }
      std::ranges::move(left, std::back_inserter(waiting_));
    }
    std::ranges::make_heap(waiting_, std::greater(), &HeldTuple::at);
    state_ = &state;
  }

  void save() override {
    shared_.held.save();
    for (const Value& key : changed_) {
      if (const auto found = byKey_.find(key); found != byKey_.end()) {
        state_->put(bufferKey(key), found->second.save());
      } else {
        state_->remove(bufferKey(key));
      }
    }
    changed_.clear();
  }

 private:
  static Value bufferKey(const Value& key) { return Value::list({kBufferKind, key}); }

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
    change(shared_.owner.keyOf(held.tuple), [&](WindowBuffer& buffer) { buffer.add(std::move(held)); });
  }

  void fireUpTo(std::int64_t time) {
    while (!due_.empty() && due_.begin()->first <= time) {
      const auto [end, key] = *due_.begin();
      change(key, [until = end](WindowBuffer& buffer) { buffer.advanceTo(until); });
    }
    closedUpTo_ = std::max(closedUpTo_, time);
  }

  /// Every change to a buffer goes through here.
  template <class Change>
  void change(const Value& key, const Change& apply) {
    auto found = shared_.isKeyed ? byKey_.find(key) : byKey_.begin();
    if (found == byKey_.end()) found = byKey_.try_emplace(key, shared_, key, closedUpTo_).first;
    WindowBuffer& buffer = found->second;
    if (shared_.slide.isTime && buffer.live().empty()) buffer.advanceTo(closedUpTo_);
    const std::optional<std::int64_t> before = buffer.nextDue();
    apply(buffer);
    if (const std::optional<std::int64_t> after = buffer.nextDue(); after != before) {
      if (before) due_.erase({*before, key});
      if (after) due_.emplace(*after, key);
    }
    if (state_ != nullptr) changed_.insert(key);
    if (!shared_.isKeyed || !buffer.live().empty()) return;
    buffer.forgetExpired();  // The key may never come again.
    byKey_.erase(found);
  }

  WindowBuffer::Shared shared_;
  bool comeInOrder_;
  std::vector<HeldTuple> waiting_;  // For their time to come: a heap.
  std::unordered_map<Value, WindowBuffer> byKey_;
  std::set<std::pair<std::int64_t, Value>> due_;
  std::int64_t closedUpTo_ = kNoTime;
  KeyValueState* state_ = nullptr;
  std::unordered_set<Value> changed_;
};

}  // namespace

std::unique_ptr<Windows> bufferedWindows(const WindowPlan& plan, const WindowGrid& grid, Windows::Owner& owner) {
  return std::make_unique<BufferedWindows>(plan, grid, owner);
}

}  // namespace teacup
