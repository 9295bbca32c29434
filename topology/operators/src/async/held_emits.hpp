#pragma once

#include <teacup/components/adapter.hpp>

namespace teacup {

/// A collector that keeps one call's emits until it is that call's turn to send them.
class HeldEmits final : public ForwardingCollector {
 public:
  explicit HeldEmits(OutputCollector& out) { attach(out); }

  TaskIds send(const Destination& to, Anchors /*anchors*/, ValuesView values) override {
    emits_.push_back({std::string(to.stream), to.directTask, Values(values)});
    return TaskIds::unknown();
  }
  void sendAll(const Tuple& anchor) const {
    for (const Emit& emit : emits_) next().send({emit.stream, emit.directTask}, {&anchor, 1}, emit.values);
  }

 private:
  struct Emit {
    std::string stream;
    std::optional<int> directTask;
    Values values;
  };

  std::vector<Emit> emits_;
};

}  // namespace teacup
