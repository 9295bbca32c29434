#pragma once

#include <teacup/teacup.hpp>

namespace look_up {

using namespace teacup;
using namespace std::chrono_literals;

/// Stands for a service that takes 20 ms to answer. A real client would wait on a boost::fibers::future here.
inline std::string countryOf(std::int64_t customer) {
  teacup::sleep(20ms);
  return customer % 3 == 0 ? "India" : "Kenya";
}

class Orders : public BaseRichSpout {
 public:
  explicit Orders(std::int64_t count) : count_(count) {}
  void declareOutputFields(OutputFieldsDeclarer& declarer) const override { declarer.declare({"customer"}); }
  void open(const Config&, TopologyContext&, SpoutOutputCollector& out) override { out_ = &out; }
  void nextTuple() override {
    if (next_ == count_) return out_->finish();
    out_->emit({next_}, /*messageId=*/next_);
    ++next_;
  }
  void fail(const Value& customer) override { out_->emit({customer}, customer); }

 private:
  std::int64_t count_, next_ = 0;
  SpoutOutputCollector* out_ = nullptr;
};

/// Adds the country to each order. One task has up to 1,000 look-ups in flight.
inline TopologyBuilder job(std::int64_t orders) {
  const auto addCountry = [](const Tuple& order, BasicOutputCollector& out) {
    out.emit({order.getValue(0), countryOf(order.getLong(0))});  // countryOf waits for its answer.
  };
  const AsyncOptions options = AsyncOptions().withLimit(1000).withTimeout(5s);
  TopologyBuilder builder;
  builder.setSpout("orders", Orders(orders));
  builder.setBolt("look up", asyncBolt({"customer", "country"}, addCountry, options)).shuffleGrouping("orders");
  return builder;
}

}  // namespace look_up
