#include <teacup/components/adapter.hpp>

#include "state_spouts/published_table.hpp"
#include "wiring.hpp"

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
    table_ = PublishedTable::of(context, context.getThisTaskId());
    inner().open(conf, context);
    Whole whole;
    inner().synchronize(whole);

    std::unique_lock lock(table_->mutex);
    table_->entries = std::move(whole.entries);
    const std::int64_t version = table_->version += 2;  // The gap has every subscriber copy the table.
    const std::vector<TaskWaker> waiting = std::exchange(table_->waiting, {});
    lock.unlock();
    for (const TaskWaker& wake : waiting) wake();
    out.emit(kStateStream, {version, nullptr, nullptr, true});
  }
  void nextTuple() override { inner().nextTuple(*this); }
  void close() override { inner().close(); }

 private:
  struct Whole final : SynchronizeOutputCollector {
    void add(const Value& key, const Value& value) override { entries.insert_or_assign(key, value); }
    std::map<Value, Value> entries;
  };

  void publish(const Value& key, const Value& value, bool removed) {
    std::unique_lock lock(table_->mutex);
    if (removed) {
      table_->entries.erase(key);
    } else {
      table_->entries.insert_or_assign(key, value);
    }
    const std::int64_t version = ++table_->version;
    lock.unlock();
    out_->emit(kStateStream, {version, key, value, removed});
  }
  void add(const Value& key, const Value& value) override { publish(key, value, false); }
  void remove(const Value& key) override { publish(key, {}, true); }
  void finish() override { out_->finish(); }
  void waitForWake() override { out_->waitForWake(); }

  SpoutOutputCollector* out_ = nullptr;
  std::shared_ptr<PublishedTable> table_;
};

}  // namespace

std::unique_ptr<IRichSpout> adapt(std::unique_ptr<IStateSpout> spout) {
  return std::make_unique<StateSpoutAdapter>(std::move(spout));
}

}  // namespace teacup
