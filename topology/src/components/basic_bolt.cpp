#include <teacup/components/adapter.hpp>
#include <teacup/components/basic_bolt.hpp>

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
    detail::executeAnchored(input, *out_, [this](const Tuple& tuple, BasicOutputCollector& anchored) {
      inner().execute(tuple, anchored);
    });
  }
  void executeRun(TupleRun& run) override { inner().executeRun(run, *out_); }
  void cleanup() override { inner().cleanup(); }

 private:
  OutputCollector* out_ = nullptr;
};

}  // namespace

std::unique_ptr<IRichBolt> adapt(std::unique_ptr<IBasicBolt> bolt) {
  return std::make_unique<BasicBoltAdapter>(std::move(bolt));
}

}  // namespace teacup
