#pragma once

#include <teacup/components/context.hpp>
#include <teacup/state/two_phase_commit_bolt.hpp>

// What the connectors' sinks share. The guarantee is chosen at submission, so each sink has a form for either.
namespace teacup {

/// Gives what a sink would write for an input, and throws teacup::Error if the sink would refuse that input.
using RowMaker = std::function<ValueList(const Tuple& input)>;
using RowMakerFactory = std::function<RowMaker(const Config&, TopologyContext&)>;

/// For a sink that writes those fields, or all if none are given.
RowMakerFactory rowsOfFields(Fields fields);

struct SinkForms {
  std::function<std::unique_ptr<IRichBolt>()> atLeastOnce;
  std::function<std::unique_ptr<BaseTwoPhaseCommitBolt>()> exactlyOnce;
  /// As in ComponentTraits.
  std::function<std::string(const Config&)> check = {};
  /// As in ComponentTraits. A sink that has it writes inside the process, and so does that in a dry run too.
  std::string onlyLocal = {};
  /// What it would write, for a dry run.
  RowMakerFactory rows = {};
};

/// The forms of a sink in a dry run. They tell the task's WriteWatcher of each row, and write nothing.
SinkForms dryRunForms(const RowMakerFactory& rows);

/// It runs on a dedicated thread, so its forms may block.
std::unique_ptr<IRichBolt> sinkOf(SinkForms forms);

/// The plain way to be at least once: inputs are gathered for a moment, made durable together, and then acked.
class FlushingSink : public IRichBolt {
 public:
  void prepare(const Config& conf, TopologyContext& context, OutputCollector& out) final;
  void execute(const Tuple& input) final;
  void cleanup() final { settle(); }

 private:
  virtual void open(TopologyContext& context) = 0;
  /// Returns whether it has gathered enough.
  virtual bool write(const Tuple& input) = 0;
  virtual void flush() = 0;

  void settle();

  TopologyContext* context_ = nullptr;
  OutputCollector* out_ = nullptr;
  DeferredAcks acks_;
  bool hasGathered_ = false, hasTimer_ = false;
};

/// The fields that a sink writes: those chosen, or else all, which must then be the same for each of its inputs.
class SinkColumns {
 public:
  /// Throws teacup::Error if an input does not fit.
  SinkColumns(const Fields& chosen, const TopologyContext& context);

  /// Empty while a bolt without subscriptions, as in a harness, has had no input.
  const Fields& names() const { return names_; }
  /// Valid until the next call.
  std::span<const std::size_t> placesIn(const Tuple& input);

 private:
  void fit(const Fields& fields, std::string_view component);

  bool areChosen_;
  Fields names_, lastFields_;
  std::vector<std::size_t> places_;
};

/// Leaves a call whose task is being stopped, and which must not seem to have succeeded. Otherwise it returns.
void unwindIfStopping(TopologyContext& context);

}  // namespace teacup
