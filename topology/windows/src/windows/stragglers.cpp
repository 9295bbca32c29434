#include "windows/stragglers.hpp"

namespace teacup {

void Stragglers::add(HeldTuple held, const Value& key, std::int64_t closedUpTo) {
  const auto [time, id] = held.at;
  Straggler straggler{std::move(held)};
  for (std::int64_t end = shape_.endFor(time); end < time + shape_.length.amount; end += shape_.slide.amount) {
    (end <= closedUpTo ? gathered_ : open_)[{end, key}].push_back(id);
    ++straggler.windowsLeft;
  }
  if (straggler.windowsLeft > 0) return static_cast<void>(byId_.emplace(id, std::move(straggler)));
  owner_.expire(straggler.held.tuple);
  owner_.held.forget(id);
}

void Stragglers::fireWith(TupleWindow&& window, const Value& key, bool holdsTracked) {
  if (!byId_.empty()) {
    const Slot slot{window.getEndTimestamp(), key};
    if (const auto waiting = open_.extract(slot)) return fire(window, slot, waiting.mapped(), false);
    if (expired_.contains(key)) return fire(window, slot, {}, false);
  }
  const Anchors anchors = holdsTracked ? window.get() : Anchors();
  shape_.keyed ? owner_.fire(std::move(window).with(key, {}, false), anchors) : owner_.fire(window, anchors);
}

void Stragglers::fireGathered() {
  for (const auto& [slot, ids] : std::exchange(gathered_, {}))
    fire({{}, 0, {}, slot.first - shape_.length.amount, slot.first}, slot, ids, true);
}

void Stragglers::fire(const TupleWindow& window, const Slot& slot, const Ids& ids, bool further) {
  std::vector<Tuple> all, expired(window.getExpired().begin(), window.getExpired().end());
  std::vector<const HeldTuple*> unseen;
  for (const std::int64_t id : ids) {
    Straggler& straggler = byId_.at(id);
    std::exchange(straggler.shown, true) ? all.push_back(straggler.held.tuple) : unseen.push_back(&straggler.held);
  }
  std::ranges::copy(window.get(), std::back_inserter(all));
  std::ranges::sort(unseen, {}, &HeldTuple::at);
  for (const HeldTuple* held : unseen) all.push_back(held->tuple);
  if (const auto gone = expired_.find(slot.second); gone != expired_.end() && !further) {
    for (const std::int64_t id : gone->second) expired.push_back(byId_.at(id).held.tuple);
    forgetExpired(slot.second);
  }
  owner_.fire(
      TupleWindow(all, window.getNew().size() + unseen.size(), expired, window.getStartTimestamp(), slot.first)
          .with(slot.second, {}, further),
      all);
  for (const std::int64_t id : ids) {
    if (Straggler& straggler = byId_.at(id); --straggler.windowsLeft == 0) {
      owner_.expire(straggler.held.tuple);
      expired_[slot.second].push_back(id);
    }
  }
  if (further && shape_.keyed) forgetExpired(slot.second);  // The key may never come again.
}

void Stragglers::forgetExpired(const Value& key) {
  const auto gone = expired_.extract(key);
  for (const std::int64_t id : gone ? gone.mapped() : Ids()) {
    byId_.erase(id);
    owner_.held.forget(id);
  }
}

void Stragglers::forEachHeld(const std::function<void(const Tuple&)>& visit) const {
  for (const auto& entry : byId_) {
    if (entry.second.windowsLeft > 0) visit(entry.second.held.tuple);
  }
}

// For each, by its id: whether it has been shown, the ends of its open windows, and those of the others.
Value Stragglers::save() const {
  std::map<std::int64_t, std::array<ValueList, 2>> ends;
  for (const auto* slots : {&open_, &gathered_}) {
    for (const auto& [slot, ids] : *slots) {
      for (const std::int64_t id : ids) ends[id][slots == &open_ ? 0 : 1].emplace_back(slot.first);
    }
  }
  ValueList saved;
  for (const auto& [id, straggler] : byId_)
    saved.push_back(Value::list({id, straggler.shown, ends[id][0], ends[id][1]}));
  return saved.empty() ? Value() : Value(std::move(saved));
}

void Stragglers::restore(const Value& saved, std::vector<HeldTuple>& tuples) {
  if (saved.isNull()) return;
  std::map<std::int64_t, const ValueList*> entries;
  for (const Value& entry : saved.asList()) entries[entry.asList()[0].asLong()] = &entry.asList();
  std::erase_if(tuples, [&](const HeldTuple& held) {
    const auto found = entries.find(held.at.id);
    if (found == entries.end()) return false;
    const ValueList &open = (*found->second)[2].asList(), &gathered = (*found->second)[3].asList();
    const Value key = owner_.keyOf(held.tuple);
    for (const Value& end : open) open_[{end.asLong(), key}].push_back(held.at.id);
    for (const Value& end : gathered) gathered_[{end.asLong(), key}].push_back(held.at.id);
    if (open.empty() && gathered.empty()) expired_[key].push_back(held.at.id);
    byId_.emplace(held.at.id,
                  Straggler{held, static_cast<int>(open.size() + gathered.size()), (*found->second)[1].asBool()});
    return true;
  });
}

}  // namespace teacup
