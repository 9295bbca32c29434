// Counts its arguments, in state that outlives the process when it is given a file:
//   stateful_count a b a -c topology.state.provider=sqlite -c topology.state.provider.config=counts.db
#include <teacup/testkit.hpp>

using namespace teacup;

class DurableCount : public BaseStatefulBolt {
 public:
  void prepare(const Config&, TopologyContext&, OutputCollector& out) override { out_ = &out; }
  void initState(KeyValueState& state) override { counts_ = &state; }
  void execute(const Tuple& input) override {
    const Value& word = input.getValue(0);
    counts_->put(word, counts_->get(word, 0).asLong() + 1);
    out_->ack(input);  // It leaves after the next commit.
  }
  void cleanup() override {
    counts_->forEach([](const Value& word, const Value& count) { std::cout << word << ' ' << count << '\n'; });
  }

 private:
  OutputCollector* out_ = nullptr;
  KeyValueState* counts_ = nullptr;
};

int main(int argc, char** argv) {
  return run(argc, argv, [](const std::vector<std::string>& args) {
    std::vector<Values> words(args.size());
    std::ranges::transform(args, words.begin(), [](const std::string& word) { return Values{word}; });
    TopologyBuilder builder;
    builder.setSpout("words", testkit::FixedTupleSpout({"word"}, words, /*replayFailed=*/true));
    builder.setBolt("count", DurableCount()).fieldsGrouping("words", {"word"});
    StormSubmitter::submitTopology("stateful-count", {}, builder.createTopology());
  });
}
