#include <teacup/state_spouts/state_spout.hpp>

#include "graph/wiring.hpp"
#include "services/message_service.hpp"
#include "state_spouts/table_protocol.hpp"

namespace teacup {
namespace {

class StateSpoutAdapter final : public Adapter<IRichSpout, IStateSpout>, private StateSpoutOutputCollector {
 public:
  using Adapter::Adapter;

  void declareOutputFields(OutputFieldsDeclarer& declarer) const override {
    declarer.declareStream(kStateStream, {"version", "key", "value", "removed"});
  }

  ComponentTraits traits() const override { return {.passes = {&kStateSubscriberWiring}}; }

  void open(const Config& conf, TopologyContext& context, SpoutOutputCollector& out) override {
    out_ = &out;
    inner().open(conf, context);
    WholeTable whole;
    inner().synchronize(whole);
    entries_ = std::move(whole.entries);
    version_ = table_protocol::firstVersion(context);

    detail::OperatorRuntime& runtime = context.runtime();
    runtime.messages().onMessage(
        table_protocol::kRequest, [this, &runtime](int subscriber, const ValueList& request) {
          ValueList table{table_protocol::kTable, request[1], version_};
          for (const auto& [key, value] : entries_) table.insert(table.end(), {key, value});
          runtime.messages().send(subscriber, std::make_shared<const ValueList>(std::move(table)));
        });
    runtime.messages().receiveDuringWaits();
    // Subscribers that asked before this task had opened are told to ask again.
    auto targets = context.getThisTargets();
    for (const auto& target : targets[std::string(kStateStream)]) {
      for (const int task : context.getComponentTasks(target.first)) {
        runtime.messages().send(task, {table_protocol::kTable});
      }
    }
    out.emit(kStateStream, {version_, nullptr, nullptr, true});
  }
  void nextTuple() override { inner().nextTuple(*this); }
  void close() override { inner().close(); }

 private:
  struct WholeTable final : SynchronizeOutputCollector {
    void add(const Value& key, const Value& value) override { entries.insert_or_assign(key, value); }
    std::map<Value, Value> entries;
  };

  void publish(const Value& key, const Value& value, bool removed) {
    if (removed) {
      entries_.erase(key);
    } else {
      entries_.insert_or_assign(key, value);
    }
    ++version_;
    out_->emit(kStateStream, {version_, key, value, removed});
  }
  void add(const Value& key, const Value& value) override { publish(key, value, false); }
  void remove(const Value& key) override { publish(key, {}, true); }
  void finish() override { out_->finish(); }
  void waitForWake() override { out_->waitForWake(); }

  SpoutOutputCollector* out_ = nullptr;
  std::map<Value, Value> entries_;
  std::int64_t version_ = 0;
};

}  // namespace

std::unique_ptr<IRichSpout> adapt(std::unique_ptr<IStateSpout> spout) {
  return std::make_unique<StateSpoutAdapter>(std::move(spout));
}

}  // namespace teacup
