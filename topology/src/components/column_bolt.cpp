#include <teacup/components/adapter.hpp>
#include <teacup/components/basic_bolt.hpp>
#include <teacup/components/column_bolt.hpp>
#include <teacup/text.hpp>

namespace teacup {
namespace {

class ColumnBoltAdapter final : public Adapter<IRichBolt, BaseColumnBolt> {
 public:
  using Adapter::Adapter;

  bool readsColumns() const override { return true; }
  void prepare(const Config& conf, TopologyContext& context, OutputCollector& out) override {
    out_ = &out;
    inner().prepare(conf, context);
  }
  void execute(const Tuple& input) override {
    detail::executeAnchored(input, *out_, [this](const Tuple& run, BasicOutputCollector& anchored) {
      inner().execute(ColumnRun(run), anchored);
    });
  }
  void cleanup() override { inner().cleanup(); }

 private:
  OutputCollector* out_ = nullptr;
};

}  // namespace

std::span<const Value> ColumnRun::getColumn(std::size_t index) const {
  if (index >= getFields().size()) {
    throw Error(text::cat("no column at index ", index, ": stream ", text::quote(getSourceStreamId()), " of ",
                          text::quote(getSourceComponent()), " has ", text::list(getFields().toList())));
  }
  return input_.data().column(index);
}

std::unique_ptr<IRichBolt> adapt(std::unique_ptr<BaseColumnBolt> bolt) {
  return std::make_unique<ColumnBoltAdapter>(std::move(bolt));
}

}  // namespace teacup
