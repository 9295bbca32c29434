#include <teacup/components/adapter.hpp>
#include <teacup/components/basic_bolt.hpp>
#include <teacup/errors.hpp>

namespace teacup {
namespace {

class BasicBoltAdapter final : public Adapter<IRichBolt, IBasicBolt> {
 public:
  using Adapter::Adapter;

  void prepare(const Config& conf, TopologyContext& context, OutputCollector& out) override {
    out_ = &out;
    inner().prepare(conf, context);
  }
  void execute(const Tuple& input) override {
    BasicOutputCollector anchored(*out_, {&input, 1});
    try {
      inner().execute(input, anchored);
    } catch (const FailedException&) {
      return out_->fail(input);
    }
    out_->ack(input);
  }
  void cleanup() override { inner().cleanup(); }

 private:
  OutputCollector* out_ = nullptr;
};

}  // namespace

std::unique_ptr<IRichBolt> adapt(std::unique_ptr<IBasicBolt> bolt) {
  return std::make_unique<BasicBoltAdapter>(std::move(bolt));
}

}  // namespace teacup
