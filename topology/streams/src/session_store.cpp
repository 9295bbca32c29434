#include <boost/unordered/unordered_flat_map.hpp>

#include <set>

#include "bolt_plan.hpp"
#include "window_store.hpp"

namespace teacup::streams::detail {
namespace {

class SessionStore final : public WindowStore {
 public:
  SessionStore(const Tools& tools, std::int64_t gap) : tools_(tools), gap_(gap) {}

  // The elements of one tuple are less than a gap apart, so they are of one session.
  void add(const Tuple& input, std::int64_t first, std::int64_t last) override {
    const Value& key = input.getValue(kKey);
    OfKey& sessions = byKey_[key];
    Session grown{first, tools_.accumulators.start(input.getValue(kPartial))};
    input.isTracked() ? grown.tracked.push_back(input) : tools_.stages.ack(input);
    std::int64_t end = last + gap_;
    for (auto met = sessions.lower_bound(first); met != sessions.end() && met->second.start <= last + gap_;) {
      end = std::max(end, met->first);
      Session other = std::move(met->second);
      forget({met->first, key}, other);
      met = sessions.erase(met);
      if (other.start <= grown.start) std::swap(grown, other);
      tools_.accumulators.merge(grown.slot, other.slot);
      tools_.accumulators.drop(other.slot);
      append(grown.tracked, other.tracked);
    }
    sessions.emplace(end, std::move(grown));
    due_.emplace(end, key);
    if (state != nullptr) changed_.emplace(end, key);
  }

  void advanceTo(std::int64_t time) override {
    if (time > closedUpTo) fireFrom(due_.lower_bound({std::exchange(closedUpTo, time) + 1, Value()}), false);
  }
  std::optional<std::int64_t> lastEnd() const override {
    return !due_.empty() && due_.rbegin()->first > closedUpTo ? std::optional(due_.rbegin()->first) : std::nullopt;
  }
  bool hasGathered() const override { return !due_.empty() && due_.begin()->first <= closedUpTo; }
  void fireGathered() override { fireFrom(due_.begin(), true); }

  void forEachHeld(const std::function<void(const Tuple&)>& visit) const override {
    for (const auto& [end, key] : due_) std::ranges::for_each(byKey_.at(key).at(end).tracked, std::cref(visit));
  }

  void restore(const Saved& saved) override {
    byKey_[saved.key].emplace(saved.end, Session{saved.start, saved.slot, true});
    due_.emplace(saved.end, saved.key);
  }
  void save() override {
    for (const auto& [end, key] : std::exchange(changed_, {})) {
      Session& session = byKey_.at(key).at(end);
      state->put(Saved::keyFor(kSession, end, key),
                 Value::list({session.start, tools_.accumulators.save(session.slot)}));
      session.isStored = true;
    }
  }

 private:
  static constexpr std::string_view kSession = "session";
  struct Session {
    std::int64_t start;
    Accumulators::Slot slot;
    bool isStored = false;
    std::vector<Tuple> tracked = {};
  };
  /// By their ends.
  using OfKey = std::map<std::int64_t, Session>;
  /// An end and a key.
  using Id = std::pair<std::int64_t, Value>;

  void forget(const Id& id, Session& session) {
    if (std::exchange(session.isStored, false)) state->remove(Saved::keyFor(kSession, id.first, id.second));
    changed_.erase(id);
    due_.erase(id);
  }

  void fireFrom(std::set<Id>::const_iterator next, bool further) {
    while (next != due_.end() && next->first <= closedUpTo) {
      const Id id = *next++;
      const auto sessions = byKey_.find(id.second);
      Session session = std::move(sessions->second.extract(id.first).mapped());
      if (sessions->second.empty()) byKey_.erase(sessions);
      forget(id, session);
      tools_.results.fire(id.second, session.slot, {session.start, id.first, further}, session.tracked);
      tools_.accumulators.drop(session.slot);
      for (const Tuple& tuple : session.tracked) tools_.stages.ack(tuple);
    }
  }

  Tools tools_;
  std::int64_t gap_;
  boost::unordered_flat_map<Value, OfKey, std::hash<Value>> byKey_;
  std::set<Id> due_;  // Those that end by closedUpTo are gathered.
  std::set<Id> changed_;
};

}  // namespace

std::unique_ptr<WindowStore> sessionStore(const WindowStore::Tools& tools, std::int64_t gap) {
  return std::make_unique<SessionStore>(tools, gap);
}

}  // namespace teacup::streams::detail
