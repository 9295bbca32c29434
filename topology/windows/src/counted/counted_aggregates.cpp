#include <boost/unordered/unordered_flat_map.hpp>

#include <set>
#include <unordered_set>

#include "counted/counted_windows.hpp"
#include "stored/stored_windows.hpp"

namespace teacup {
namespace {

class CountedAggregates final : public Windows {
 public:
  CountedAggregates(std::int64_t length, std::unique_ptr<Contents> aggregates, Owner& owner)
      : length_(length), aggregates_(std::move(aggregates)), owner_(owner) {}

  void add(const Tuple& tuple, Times times) override {
    const Value key = owner_.keyOf(tuple);
    Open& open = byKey_[key];
    if (open.count == 0) {
      open.slot = aggregates_->start(tuple, {});
    } else {
      aggregates_->add(open.slot, tuple, {});
    }
    ++open.count;
    open.end = times.last;
    if (tuple.isTracked()) {
      open.tracked.push_back(tuple);
    } else {
      owner_.ack(tuple);
    }
    if (state_ != nullptr && !open.isUnsaved) {
      open.isUnsaved = true;
      unsaved_.insert(key);
    }
    if (open.count == length_) fire(key);
  }
  bool areOpen(const Tuple& /*tuple*/, Times /*times*/, std::int64_t /*closedUpTo*/) const override { return true; }

  void advanceTo(std::int64_t /*time*/) override {}
  void fireAll() override {
    std::set<Value> keys;
    for (const auto& entry : byKey_) keys.insert(entry.first);
    for (const Value& key : keys) fire(key);
  }

  std::size_t bytes() const override { return byKey_.size() * sizeof(Open); }
  bool hasUnfired() const override { return !byKey_.empty(); }
  void forEachOpen(const OpenVisitor& visit) const override {
    for (const auto& entry : byKey_) {
      const bool goesOn = visit({entry.first, {}, [&] { return aggregates_->save(entry.second.slot); }});
      if (!goesOn) return;
    }
  }
  void forEachHeld(const std::function<void(const Tuple&)>& visit) const override {
    for (const auto& entry : byKey_) std::ranges::for_each(entry.second.tracked, std::cref(visit));
  }

  void restore(KeyValueState& state) override {
    state_ = &state;
    state.forEach([this](const Value& key, const Value& value) {
      if (!isOfKind(key, kWindowsOfKind)) return;
      const ValueList& saved = value.asList();
      byKey_[key.asList()[1]] = {saved.at(0).asLong(), saved.at(1).asLong(), aggregates_->load(saved.at(2))};
    });
  }
  void save() override {
    for (const Value& key : unsaved_) {
      Open& open = byKey_.at(key);
      open.isUnsaved = false;
      state_->put(Value::list({kWindowsOfKind, key}),
                  Value::list({open.count, open.end, aggregates_->save(open.slot)}));
    }
    unsaved_.clear();
  }

 private:
  struct Open {
    std::int64_t count = 0;
    std::int64_t end = 0;
    Contents::Slot slot = 0;
    bool isUnsaved = false;
    std::vector<Tuple> tracked = {};
  };

  void fire(const Value& key) {
    const Open open = std::move(byKey_.at(key));
    byKey_.erase(key);
    if (state_ != nullptr) {
      unsaved_.erase(key);
      state_->remove(Value::list({kWindowsOfKind, key}));
    }
    Firing firing{.key = key, .start = std::nullopt, .end = open.end, .aggregate = open.slot};
    if (!open.tracked.empty()) firing.findAnchors = [&open] { return Anchors(open.tracked); };
    owner_.fire(firing);
    aggregates_->drop(open.slot);
    for (const Tuple& tuple : open.tracked) owner_.ack(tuple);
  }

  std::int64_t length_;
  std::unique_ptr<Contents> aggregates_;
  Owner& owner_;
  boost::unordered_flat_map<Value, Open, std::hash<Value>> byKey_;
  KeyValueState* state_ = nullptr;
  std::unordered_set<Value> unsaved_;
};

}  // namespace

std::unique_ptr<Windows> countedAggregates(const WindowPlan& plan, std::unique_ptr<Contents> aggregates,
                                           Windows::Owner& owner) {
  return std::make_unique<CountedAggregates>(plan.settings.length->amount, std::move(aggregates), owner);
}

}  // namespace teacup
