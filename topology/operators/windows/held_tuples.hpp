#pragma once

#include <teacup/components/context.hpp>
#include <teacup/state/stateful_bolt.hpp>

namespace teacup {

/// Where a tuple stands among those of a window.
struct Position {
  std::int64_t time;
  /// In the order of arrival.
  std::int64_t id;
  auto operator<=>(const Position&) const = default;
};

struct HeldTuple {
  Tuple tuple;
  Position at;
};

/// Numbers the tuples that a task's windows hold and, for exactly once, has checkpoints store each of them once.
/// One that comes and goes between two checkpoints is never stored.
class HeldTuples {
 public:
  /// Until then nothing is stored. Returns what `state` holds, in order.
  std::vector<HeldTuple> storeIn(KeyValueState& state, const TopologyContext& context) {
    state_ = &state;
    std::vector<HeldTuple> held;
    state.forEach([&](const Value& key, const Value& stored) {
      if (!key.is(Value::Type::Long)) return;
      const ValueList& list = stored.asList();
      const std::string_view component = list[1].asString(), stream = list[2].asString();
      held.push_back({Tuple(Values(ValueList(list.begin() + 4, list.end())),
                            context.getComponentOutputFields(component, stream), component, stream,
                            static_cast<int>(list[3].asLong())),
                      {list[0].asLong(), key.asLong()}});
      firstUnsaved_ = nextId_ = std::max(nextId_, key.asLong() + 1);
    });
    std::ranges::sort(held, {}, &HeldTuple::at);
    return held;
  }

  HeldTuple hold(const Tuple& tuple, std::int64_t time) {
    HeldTuple held{tuple, {time, nextId_++}};
    if (state_ != nullptr) unsaved_.emplace_back(held);
    return held;
  }
  void forget(std::int64_t id) {
    if (state_ == nullptr) return;
    id < firstUnsaved_ ? state_->remove(id) : unsaved_[static_cast<std::size_t>(id - firstUnsaved_)].reset();
  }
  void save() {
    for (const std::optional<HeldTuple>& held : unsaved_) {
      if (!held) continue;
      const Tuple& tuple = held->tuple;
      ValueList stored{held->at.time, tuple.getSourceComponent(), tuple.getSourceStreamId(), tuple.getSourceTask()};
      stored.insert(stored.end(), tuple.getValues().begin(), tuple.getValues().end());
      state_->put(held->at.id, std::move(stored));
    }
    unsaved_.clear();
    firstUnsaved_ = nextId_;
  }

 private:
  KeyValueState* state_ = nullptr;
  std::int64_t nextId_ = 0, firstUnsaved_ = 0;
  std::vector<std::optional<HeldTuple>> unsaved_;
};

}  // namespace teacup
