#include <teacup/errors.hpp>
#include <teacup/state_spouts/state_spout.hpp>
#include <teacup/text.hpp>

#include "graph/wiring.hpp"
#include "services/message_service.hpp"
#include "state_spouts/table_protocol.hpp"

namespace teacup {
namespace {

class StateSubscriber final : public BoltWrapper {
 public:
  using BoltWrapper::BoltWrapper;

  void prepare(const Config& conf, TopologyContext& context, OutputCollector& out) override {
    context_ = &context;
    requests_ = drawLife(context) / 2;
    auto& copies = table_protocol::TableCopies::of(context).byStateSpout;
    for (const auto& input : context.getThisSources()) {
      if (input.first.streamId != kStateStream) continue;
      for (const int task : context.getComponentTasks(input.first.componentId)) {
        parts_.emplace(task, Part{task, &copies[input.first.componentId]});
      }
    }
    inner().prepare(conf, context, out);
    context.runtime().messages().onMessage(
        table_protocol::kTable, [this](int task, const ValueList& table) { onTable(parts_.at(task), table); });
    for (auto& entry : parts_) request(entry.second);
  }

  void execute(const Tuple& input) override {
    if (input.isSystem() && input.getSourceStreamId() == kStateStream) {
      apply(parts_.at(input.getSourceTask()), input);
      return;
    }
    if (!synchronized_) {
      for (auto& entry : parts_) {
        if (!awaitTable(entry.second)) return;
      }
      synchronized_ = true;
    }
    inner().execute(input);
  }

 private:
  /// A part is the share of a table that one task of a state spout publishes.
  struct Part {
    int task;
    SubscribedState* state;
    std::int64_t version = 0;
    std::int64_t openRequest = 0;
    std::set<Value> keys = {};
    std::set<std::int64_t> pastLives = {};
  };

  void request(Part& part) {
    if (part.openRequest == 0) {
      ++requests_;
      part.openRequest = requests_;
    }
    context_->runtime().messages().send(part.task, {table_protocol::kRequest, part.openRequest});
  }

  /// Returns false if the task is stopped first.
  bool awaitTable(Part& part) {
    constexpr std::chrono::seconds kPatience{1};
    TimePoint askAt = after(context_->now(), kPatience);
    while (part.openRequest != 0) {
      if (context_->isStopping()) return false;
      context_->runtime().messages().receive(kPatience);
      if (part.openRequest == 0 || context_->now() < askAt) continue;
      request(part);
      askAt = after(context_->now(), kPatience);
    }
    return true;
  }

  void apply(Part& part, const Tuple& change) {
    using table_protocol::lifeOf;
    const std::int64_t version = change.getLong(0);
    const auto follows = [&] { return lifeOf(version) == lifeOf(part.version) && version <= part.version + 1; };
    if (part.pastLives.contains(lifeOf(version)) || !awaitTable(part)) return;
    if (!follows()) {
      request(part);
      // The table that answers a request is younger than any change that came before it.
      if (awaitTable(part) && !follows()) part.pastLives.insert(lifeOf(version));
      return;
    }
    if (version <= part.version) return;
    part.version = version;
    const Value& key = change.getValue(1);
    if (change.getBoolean(3)) {
      const bool wasPresent = part.keys.erase(key) != 0;
      if (wasPresent) part.state->remove(key);
    } else {
      part.keys.insert(key);
      part.state->set(key, change.getValue(2));
    }
  }

  void onTable(Part& part, const ValueList& table) {
    const bool spoutHasJustOpened = table.size() == 1;
    if (spoutHasJustOpened) {
      if (part.openRequest != 0) request(part);
      return;
    }
    if (table[1] != Value(part.openRequest)) return;
    part.openRequest = 0;
    part.version = table[2].asLong();
    const std::set<Value> oldKeys = std::exchange(part.keys, {});
    for (auto at = table.begin() + 3; at != table.end(); at += 2) part.keys.insert(part.keys.end(), *at);
    for (const Value& key : oldKeys) {
      if (!part.keys.contains(key)) part.state->remove(key);
    }
    for (auto at = table.begin() + 3; at != table.end(); at += 2) {
      if (!part.state->contains(at[0]) || part.state->get(at[0]) != at[1]) part.state->set(at[0], at[1]);
    }
  }

  TopologyContext* context_ = nullptr;
  std::map<int, Part> parts_;
  std::int64_t requests_ = 0;
  bool synchronized_ = false;
};

void wireStateSubscribers(StormTopology& topology) {
  for (auto& entry : topology.bolts) {
    const auto isState = [](const auto& input) { return input.first.streamId == kStateStream; };
    if (std::ranges::any_of(entry.second.common.inputs, isState)) {
      wrapInstances<StateSubscriber, IRichBolt>(entry.second);
    }
  }
}

}  // namespace

void SubscribedState::set(const Value& key, const Value& value) {
  entries_.insert_or_assign(key, value);
  for (ISubscribedState* listener : listeners_) listener->set(key, value);
}

void SubscribedState::remove(const Value& key) {
  entries_.erase(key);
  for (ISubscribedState* listener : listeners_) listener->remove(key);
}

Value SubscribedState::get(const Value& key) const {
  const auto found = entries_.find(key);
  return found == entries_.end() ? Value() : found->second;
}

SubscribedState& subscribedState(TopologyContext& context, const std::string& stateSpout) {
  auto& copies = table_protocol::TableCopies::of(context);
  if (!copies.takesAnyName && !context.getThisSources().contains({stateSpout, std::string(kStateStream)})) {
    throw Error(text::cat("bolt ", text::quote(context.getThisComponentId()), " has no copy of ",
                          text::quote(stateSpout), ": call subscribeState on its declarer"));
  }
  return copies.byStateSpout[stateSpout];
}

const WiringPass kStateSubscriberWiring{100, wireStateSubscribers};

}  // namespace teacup
