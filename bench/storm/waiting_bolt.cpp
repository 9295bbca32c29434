// storm_waiting_bolt KEYS FOLDER GROUPING TASKS MILLISECONDS --submit HOST:PORT
// Sends the keys round and round to a bolt that waits for that long. Each second, the spout adds the time and its
// acks so far to a file in FOLDER.
#include <teacup/testkit.hpp>
#include <teacup/text.hpp>

#include <fstream>

namespace {

using namespace teacup;

class Keys : public BaseRichSpout {
 public:
  Keys(std::string keyFile, std::string log) : keyFile_(std::move(keyFile)), log_(std::move(log)) {}
  void declareOutputFields(OutputFieldsDeclarer& declarer) const override { declarer.declare({"key"}); }
  void open(const Config&, TopologyContext& context, SpoutOutputCollector& out) override {
    out_ = &out;
    keys_ = testkit::readKeys(keyFile_);
    context.scheduleEvery(std::chrono::seconds(1), [this] {
      std::ofstream(log_, std::ios::app)
          << text::cat(std::chrono::duration<double>(now().time_since_epoch()).count(), " ", acks_, "\n");
    });
  }
  void nextTuple() override {
    out_->emit({keys_[sent_ % keys_.size()]}, sent_);
    ++sent_;
  }
  void ack(const Value&) override { ++acks_; }

 private:
  std::string keyFile_;
  std::string log_;
  ValueList keys_;
  std::size_t sent_ = 0;
  std::size_t acks_ = 0;
  SpoutOutputCollector* out_ = nullptr;
};

void submit(const std::vector<std::string>& args) {
  const std::vector<testkit::NamedGrouping> groupings = testkit::builtInGroupings();
  const auto named = std::ranges::find(groupings, args.at(2), &testkit::NamedGrouping::name);
  if (named == groupings.end()) throw Error("there is no grouping " + args[2]);
  const std::chrono::milliseconds wait(std::stoi(args.at(4)));
  TopologyBuilder builder;
  builder.setSpout("keys", Keys(args[0], args[1] + "/acks"));
  builder
      .setBolt("bolt", basicBolt({}, [wait](const Tuple&, BasicOutputCollector&) { teacup::sleep(wait); }),
               std::stoi(args[3]))
      .grouping({"keys"}, named->grouping);
  StormSubmitter::submitTopology("waiting", {}, builder.createTopology());
}

}  // namespace

int main(int argc, char** argv) { return run(argc, argv, submit); }
