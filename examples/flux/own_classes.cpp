// The teacup command with a class of your own, which a Flux file can then name.
#include <teacup/command.hpp>

using namespace teacup;

class Repeat : public BaseBasicBolt {
 public:
  explicit Repeat(int times) : times_(times) {}
  void setSuffix(std::string suffix) { suffix_ = std::move(suffix); }

  void declareOutputFields(OutputFieldsDeclarer& declarer) const override { declarer.declare({"text"}); }
  void execute(const Tuple& input, BasicOutputCollector& out) override {
    for (int i = 0; i < times_; ++i) out.emit({std::string(input.getString(0)) + suffix_});
  }

 private:
  int times_;
  std::string suffix_;
};

int main(int argc, char** argv) {
  flux::Registry registry = flux::Registry::standard();
  registry.add<Repeat>("com.example.Repeat").constructor<int>().method("setSuffix", &Repeat::setSuffix);
  return flux::command(argc, argv, registry);
}
