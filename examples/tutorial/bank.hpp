#pragma once

#include <teacup/teacup.hpp>

using namespace teacup;

/// Emits six balances, in cents, for two accounts.
class Updates : public BaseRichSpout {
 public:
  void declareOutputFields(OutputFieldsDeclarer& declarer) const override {
    declarer.declare({"account", "cents"});
  }
  void open(const Config&, TopologyContext&, SpoutOutputCollector& out) override { out_ = &out; }
  void nextTuple() override {
    if (++sent_ > 6) return out_->finish();
    out_->emit({sent_ % 2 == 0 ? "ann" : "bob", sent_ * 100});
  }

 private:
  SpoutOutputCollector* out_ = nullptr;
  int sent_ = 0;
};

inline StormTopology bank(std::ostream& screen) {
  auto convert = basicBolt({"account", "euros"}, [](const Tuple& in, BasicOutputCollector& out) {
    out.emit({in.getValueByField("account"), in.getLongByField("cents") / 100});
  });
  auto store = basicBolt({}, [&screen](const Tuple& in, BasicOutputCollector&) {
    screen << in.getStringByField("account") << " has " << in.getLongByField("euros") << '\n';
  });

  TopologyBuilder builder;
  builder.setSpout("updates", Updates());
  builder.setBolt("convert", convert, 2).shuffleGrouping("updates");
  builder.setBolt("store", store).globalGrouping("convert");
  return builder.createTopology();
}
