#pragma once

#include "services/inspection_service.hpp"
#include "windows/downstream.hpp"
#include "windows/result_watcher.hpp"
#include "windows/window_plan.hpp"
#include "windows/windows.hpp"

namespace teacup {

/// Runs the windows of one task. It gives each input its time, decides what is late, tells the windows when to fire
/// and what to forget, and chooses between whole results and parts.
class WindowTask final : private Windows::Owner {
 public:
  /// What the task needs of the bolt.
  struct Bolt {
    /// It is null for a user's bolt.
    WindowOperator* own;
    std::function<std::unique_ptr<Contents>()> makeAggregates;
    std::function<void(const Firing&)> fire;
  };

  WindowTask(const WindowPlan& plan, Bolt bolt, const Config& conf, TopologyContext& context, OutputCollector& out);
  WindowTask(const WindowTask&) = delete;
  WindowTask& operator=(const WindowTask&) = delete;
  ~WindowTask() = default;

  void execute(const Tuple& input);
  /// Drops what the windows hold without a word.
  void makeWindows();
  /// Fails the tuples that the windows hold.
  void stop();

 private:
  void makeTime();
  void restore(TaskState& state);
  /// Returns false if the input is not to go into its windows.
  bool mayAddBehindWatermark(const Tuple& input, Windows::Times times);
  [[noreturn]] void refuseForgotten(const Tuple& input) const;
  void onLate(const Tuple& input, std::int64_t time);
  void keepHeldAlive();
  void advance();
  void forgetOldWindows();
  void flush(FlushReason reason);
  void afterFirings(const Closure& closure);
  bool givesPart(const Firing& firing) const;

  void fire(Firing& firing) override;
  void ack(const Tuple& tuple) override;
  Value keyOf(const Tuple& tuple) const override;
  std::int64_t forgetsAtOnceUpTo() const override;

  const WindowPlan& plan_;
  const WindowSettings& settings_;
  Bolt bolt_;
  const Config& conf_;
  TopologyContext& context_;
  OutputCollector& out_;
  detail::InspectionService& inspection_;
  const ResultWatcher& watcher_;
  bool isStored_;
  bool keepsOpenWindows_;
  std::size_t mostBytes_;
  Downstream downstream_;
  bool alwaysGivesParts_;
  bool waitsForEnd_ = false;
  std::int64_t origin_ = 0;
  std::unique_ptr<WindowTime> time_;
  /// It is the same object as time_, or null.
  EventClock* eventClock_ = nullptr;
  std::unique_ptr<Windows> windows_;
  /// The windows own these. It is null if they hold tuples.
  Contents* aggregates_ = nullptr;
  bool hasHadTrackedInput_ = false;
  bool hasHadReplay_ = false;
  bool hasFinished_ = false;
  // They save most tuples the look-up of their key's fields.
  mutable const detail::StreamOrigin* lastStream_ = nullptr;
  mutable std::size_t placeOfKey_ = 0;
};

}  // namespace teacup
