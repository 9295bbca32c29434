#pragma once

#include "host/bolt_host.hpp"
#include "tasks/component_task.hpp"
#include "transport/input_run.hpp"

namespace teacup {

class BoltTask final : public ComponentTask {
 public:
  BoltTask(Environment& environment, int id, const std::shared_ptr<const TopologyLayout>& layout);
  ~BoltTask() override;

  bool holdsTuples() const override { return input_.boltHoldsTuples() && !report_.keepsTuplesOnPurpose; }

  // The host uses these.
  static constexpr bool kDefersByEdges = true;
  [[gnu::always_inline]] TaskIds deliver(const Route& route, const Destination& /*to*/, record::Payload payload,
                                         Anchors anchors) {
    writeToEach(
        route, payload, [ this, anchors ]() __attribute__((always_inline)) { return linkTo(anchors); });
    return afterEmit(route);
  }
  void deliverRun(const RunRoute& route, Anchors anchors) {
    writeRun(route, [this, &anchors] { return linkTo(anchors); });
  }
  [[gnu::always_inline]] void answer(const Tuple& input, bool ack) {
    if (input.isTracked()) answerTrees(input.data(), ack);
  }
  void resetTimeout(const Tuple& input);
  void defer(const Tuple& input, DeferredAcks& held) const;
  void release(DeferredAcks& held, bool succeeded);

 private:
  ComponentHost* host() override { return &host_; }
  void open(const TaskCode& code, bool active) override;
  void reset(bool died) override { host_.reset(died); }
  unsigned possibleWork(unsigned barred) override;
  unsigned workThatNeedsRoom() const override { return Input; }
  std::uint32_t perform(Work work, std::uint32_t calls) override;
  TimePoint nextDeadline(unsigned barred) override { return nextCommonDeadline(barred); }
  void forgetCall() override { input_.popIfPeeked(host_.inputsTaken()); }
  void dropInput() override;
  bool isHeldBack() override { return backedUp(); }
  void keepAlive(const Tuple& kept) override;

  [[gnu::noinline]] void answerTrees(const detail::TupleData& input, bool ack);
  void sample(std::span<const Tuple> inputs);
  /// Draws an edge from each anchor to one new tuple. Returns the new tuple's trees, each once.
  [[gnu::always_inline]] record::Trees linkTo(Anchors anchors) {
    if (anchors.empty()) return {};
    detail::TupleData& first = anchors[0].data();
    if (anchors.size() == 1 && first.treeCount == 0) return {};
    if (anchors.size() > 1 || first.treeCount > 1) [[unlikely]] {
      return linkToSeveralTrees(anchors);
    }
    if (!host_.mayAnchorTo(anchors[0])) return {};
    onlyTree_ = {first.firstTree.root, drawEdgeFrom(first)};
    return {&onlyTree_, 1};
  }
  record::Trees linkToSeveralTrees(Anchors anchors);
  std::uint64_t drawEdgeFrom(detail::TupleData& anchor) {
    const std::uint64_t edge = edgeIds_.next();
    anchor.children ^= edge;
    return edge;
  }

  InputRun input_;
  detail::TreeEdge onlyTree_{};
  std::vector<detail::TreeEdge> trees_;
  std::set<std::uint64_t> recentResets_;
  TimePoint resetsSince_;
  TimePoint nextSample_;
  std::uint64_t unsampled_ = 0;
  Random samplePlaces_;
  BoltHost<BoltTask> host_;
};

}  // namespace teacup
