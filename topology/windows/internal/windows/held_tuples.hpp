#pragma once

#include "windows/stored_windows.hpp"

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
  std::vector<HeldTuple> storeIn(KeyValueState& state) {
    state_ = &state;
    for (const Value saved = state.get(kOriginsKey, ValueList()); const Value& origin : saved.asList()) {
      std::vector<std::string> names;
      for (const Value& name : origin.asList()) names.emplace_back(name.asString());
      origins_.push_back({names[0], names[1], Fields(std::vector(names.begin() + 2, names.end()))});
    }
    std::vector<HeldTuple> held;
    state.forEach([&](const Value& key, const Value& stored) {
      if (!key.is(Value::Type::Long)) return;
      const ValueList& list = stored.asList();
      const detail::StreamOrigin& origin = origins_.at(static_cast<std::size_t>(list[1].asLong()));
      held.push_back({Tuple(Values(ValueList(list.begin() + 3, list.end())), origin.fields, origin.component,
                            origin.stream, static_cast<int>(list[2].asLong())),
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
      ValueList stored{held->at.time, placeOf(*tuple.data().origin), tuple.getSourceTask()};
      stored.insert(stored.end(), tuple.getValues().begin(), tuple.getValues().end());
      state_->put(held->at.id, std::move(stored));
    }
    unsaved_.clear();
    firstUnsaved_ = nextId_;
  }

 private:
  // The fields are stored too, since the code that restores a tuple may declare others.
  std::size_t placeOf(const detail::StreamOrigin& origin) {
    for (std::size_t place = 0; place < origins_.size(); ++place) {
      const detail::StreamOrigin& known = origins_[place];
      if (known.component == origin.component && known.stream == origin.stream && known.fields == origin.fields)
        return place;
    }
    ValueList names{origin.component, origin.stream}, saved = state_->get(kOriginsKey, ValueList()).asList();
    names.insert(names.end(), origin.fields.begin(), origin.fields.end());
    saved.emplace_back(std::move(names));
    state_->put(kOriginsKey, std::move(saved));
    origins_.push_back(origin);
    return origins_.size() - 1;
  }

  std::vector<detail::StreamOrigin> origins_;
  KeyValueState* state_ = nullptr;
  std::int64_t nextId_ = 0, firstUnsaved_ = 0;
  std::vector<std::optional<HeldTuple>> unsaved_;
};

}  // namespace teacup
