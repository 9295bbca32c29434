#pragma once

#include "executors/src/tasks/component_task.hpp"

namespace teacup {

class BoltTask final : public ComponentTask, private OutputCollector {
 public:
  BoltTask(Environment& environment, int id, const std::shared_ptr<const TopologyLayout>& layout);

  bool holdsTuples() const override { return treeOwner_.use_count() > 1; }

 private:
  void open(const TaskCode& code, bool active) override;
  void closeInstance() override;
  void reset(bool died) override;
  unsigned possibleWork() override;
  void perform(Work work, std::uint32_t calls) override;
  TimePoint nextDeadline() override { return context_.nextTimer(); }
  void releaseRecords(const std::uint64_t* from, const std::uint64_t* to) override;
  const Tuple* currentInput() const override { return executing_; }

  TaskIds send(const Destination& to, Anchors anchors, ValuesView values) override;
  void ack(const Tuple& input) override;
  void fail(const Tuple& input) override;
  void resetTimeout(const Tuple& input) override;
  void deferAck(const Tuple& input, DeferredAcks& held) override;
  void release(DeferredAcks& held, bool succeeded) override;
  void report(std::string_view message) override { ComponentTask::reportError(message); }

  void executeSome(std::uint32_t calls);
  [[gnu::noinline]] void executeObserved(const Tuple& input);
  void recycleInput();
  [[gnu::noinline]] void replaceInput();
  [[gnu::noinline]] void sample();
  TaskIds sendFromOutside(const Destination& to, Anchors anchors, ValuesView values);
  [[gnu::noinline]] TaskIds sendSlowly(const Destination& to, Anchors anchors, ValuesView values,
                                       const int* chosen);
  void sendCarefully(const Route& route, Anchors anchors, ValuesView values);
  record::Trees linkTo(Anchors anchors);
  [[gnu::noinline]] void answerFromAnywhere(const Tuple& input, bool ack);
  void answer(const Tuple& input, bool ack);

  IRichBolt* bolt_ = nullptr;  // Set once prepare() has returned.
  record::Reader reader_;
  // Kept tuples hold on to the layout through these, which are the task's own, so that their counts are not shared
  // and tell whether any tuple of a tree is kept.
  std::shared_ptr<const void> owner_, treeOwner_;
  Tuple input_;  // Reused until the bolt keeps a copy.
  std::optional<Tuple> tick_;
  const Tuple* executing_ = nullptr;
  std::vector<detail::TreeEdge> trees_;
  TimePoint nextSample_;
  Random samplePlaces_;
};

}  // namespace teacup
