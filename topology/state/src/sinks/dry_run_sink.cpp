#include <teacup/components/basic_bolt.hpp>

#include "state/dry_run.hpp"
#include "state/sink.hpp"

namespace teacup {
namespace {

/// The rows that a sink would have written and that have not been reported yet.
class DryRows {
 public:
  DryRows(RowMaker rowOf, TopologyContext& context)
      : rowOf_(std::move(rowOf)), watcher_(WriteWatcher::of(context)) {}

  void add(const Tuple& input) {
    ValueList row = rowOf_(input);
    if (watcher_.onWrite) rows_.emplace_back(std::move(row));
  }
  ValueList take() { return std::exchange(rows_, {}); }
  void report(std::span<const Value> rows, std::optional<std::int64_t> txid) const {
    if (watcher_.onWrite) watcher_.onWrite(rows, txid);
  }

 private:
  RowMaker rowOf_;
  const WriteWatcher& watcher_;
  ValueList rows_;
};

class DrySink final : public BaseBasicBolt {
 public:
  explicit DrySink(RowMakerFactory factory) : factory_(std::move(factory)) {}

  void prepare(const Config& conf, TopologyContext& context) override {
    rows_.emplace(factory_(conf, context), context);
  }
  void execute(const Tuple& input, BasicOutputCollector& /*out*/) override {
    rows_->add(input);
    rows_->report(rows_->take(), std::nullopt);
  }

 private:
  RowMakerFactory factory_;
  std::optional<DryRows> rows_;
};

/// A transaction's handle holds its rows, so that they outlive a crash.
class DryTransactionalSink final : public StagedSink {
 public:
  explicit DryTransactionalSink(RowMakerFactory factory) : factory_(std::move(factory)) {}

  void open(const Config& conf, TopologyContext& context, Slot /*slot*/, const OutputCheck& /*check*/) override {
    rows_.emplace(factory_(conf, context), context);
  }
  void write(const Tuple& input) override { rows_->add(input); }
  Value prepare(std::int64_t txid) override {
    ValueList rows = rows_->take();
    if (rows.empty()) return {};
    return Value::list({txid, std::move(rows)});
  }
  Receipt commit(const Value& handle) override {
    const ValueList& parts = handle.asList();
    rows_->report(parts[1].asList(), parts[0].asLong());
    return {};
  }
  void abort() override { rows_->take(); }
  bool verify(const Receipt& /*receipt*/) override { return true; }

 private:
  RowMakerFactory factory_;
  std::optional<DryRows> rows_;
};

}  // namespace

SinkForms dryRunForms(const RowMakerFactory& rows) {
  return {[rows] { return adapt(std::unique_ptr<IBasicBolt>(std::make_unique<DrySink>(rows))); },
          [rows] { return std::make_unique<DryTransactionalSink>(rows); }};
}

}  // namespace teacup
