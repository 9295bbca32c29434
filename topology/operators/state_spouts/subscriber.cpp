#include <teacup/components/adapter.hpp>
#include <teacup/errors.hpp>
#include <teacup/text.hpp>

#include "state_spouts/published_table.hpp"
#include "wiring.hpp"

namespace teacup {
namespace {

/// One task's copies, by state spout. The bolt finds them through its context.
struct TableCopies {
  static std::shared_ptr<TableCopies> of(TopologyContext& context) {
    return objectOfTask<TableCopies>(context, context.getThisTaskId());
  }
  std::map<std::string, SubscribedState> byComponent;
};

class StateSubscriber final : public BoltWrapper {
 public:
  using BoltWrapper::BoltWrapper;

  void prepare(const Config& conf, TopologyContext& context, OutputCollector& out) override {
    context_ = &context;
    auto& copies = TableCopies::of(context)->byComponent;
    copies.clear();
    for (const auto& input : context.getThisSources()) {
      if (input.first.streamId != kStateStream) continue;
      for (const int task : context.getComponentTasks(input.first.componentId)) {
        parts_.emplace(task, Part{PublishedTable::of(context, task), &copies[input.first.componentId]});
      }
    }
    inner().prepare(conf, context, out);
  }

  void execute(const Tuple& input) override {
    if (input.isSystem() && input.getSourceStreamId() == kStateStream)
      return apply(parts_.at(input.getSourceTask()), input);
    if (!synchronized_) {
      for (auto& entry : parts_) {
        while (entry.second.version == 0 && !copy(entry.second)) {
          if (context_->isStopping()) return;
          context_->awaitWake();
        }
      }
      synchronized_ = true;
    }
    inner().execute(input);
  }

 private:
  /// What one task of a state spout publishes.
  struct Part {
    std::shared_ptr<PublishedTable> table;
    SubscribedState* state;
    std::int64_t version = 0;
    std::set<Value> keys = {};
  };

  void apply(Part& part, const Tuple& change) {
    const std::int64_t version = change.getLong(0);
    if (version <= part.version) return;
    if (part.version == 0 || version != part.version + 1) return static_cast<void>(copy(part));
    part.version = version;
    const Value& key = change.getValue(1);
    if (change.getBoolean(3)) {
      if (part.keys.erase(key) != 0) part.state->remove(key);
    } else {
      part.keys.insert(key);
      part.state->set(key, change.getValue(2));
    }
  }

  /// False, with a wake to come, if there is no table yet.
  bool copy(Part& part) {
    std::unique_lock lock(part.table->mutex);
    if (part.table->version == 0) {
      part.table->waiting.push_back(context_->waker());
      return false;
    }
    part.version = part.table->version;
    const std::map<Value, Value> entries = part.table->entries;
    lock.unlock();
    for (const Value& key : std::exchange(part.keys, {})) {
      if (!entries.contains(key)) part.state->remove(key);
    }
    for (const auto& [key, value] : entries) {
      part.keys.insert(part.keys.end(), key);
      if (!part.state->contains(key) || part.state->get(key) != value) part.state->set(key, value);
    }
    return true;
  }

  TopologyContext* context_ = nullptr;
  std::map<int, Part> parts_;
  bool synchronized_ = false;
};

void wireStateSubscribers(StormTopology& topology) {
  for (auto& entry : topology.bolts) {
    const auto isState = [](const auto& input) { return input.first.streamId == kStateStream; };
    if (std::ranges::any_of(entry.second.common.inputs, isState))
      wrapInstances<StateSubscriber, IRichBolt>(entry.second);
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
  if (!context.getThisSources().contains({stateSpout, std::string(kStateStream)})) {
    throw Error(text::cat("bolt ", text::quote(context.getThisComponentId()), " has no copy of ",
                          text::quote(stateSpout), ": call subscribeState on its declarer"));
  }
  return TableCopies::of(context)->byComponent[stateSpout];
}

const WiringPass kStateSubscriberWiring{100, wireStateSubscribers};

}  // namespace teacup
