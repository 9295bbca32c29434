#pragma once

#include <deque>
#include <map>
#include <set>
#include <vector>

#include "scheduling/move.hpp"

namespace teacup::testkit {

/// Guides one run after another, depth first, through every order in which each task can make its moves.
///
/// Moves of different tasks commute, and none takes a move away from another task. So at each step it is enough to
/// branch on the moves of one task, the one farthest upstream, and on one more alternative: that the task waits for
/// a move that is not there yet. That one is tried only if a run has brought the task a move which did not stem
/// from the one that it made, as vector clocks tell (Flanagan and Godefroid, "Dynamic Partial-Order Reduction for
/// Model Checking Software", 2005). While it waits its present moves sleep, so that no order is reached twice.
class OrderSearch final : public detail::Guide {
 public:
  /// Unless `answersMatter`, the order in which ackers and spouts hear of acks is left out of the search.
  explicit OrderSearch(bool answersMatter) : answersMatter_(answersMatter) {}

  std::size_t chooseMove(std::span<const Move> moves) override;
  std::size_t choose(std::size_t count) override;
  void onIdle() override { run_.decisions.clear(); }

  // These three describe the run that has just ended.
  /// Returns false if a task has waited in vain. The order is then one that another run has had, or will have.
  bool isNewOrder() const { return !run_.redundant; }
  /// Returns true if the run has met other alternatives than the run before, on the same way.
  bool hasDiverged() const { return run_.diverged || run_.depth < path_.size(); }
  bool wasHeldBack() const { return run_.heldBack; }

  /// Returns the tasks that have waited inside a call, in any run.
  const std::set<int>& waiters() const { return waiters_; }

  /// Readies the next run. Returns false if there is none.
  bool advance();
  /// Guesses at the part of the search that is done, from 0 to 1.
  double progress() const;

 private:
  /// A clock has, for each task, the latest of its decisions that something stems from, as its place in the path,
  /// from 1.
  using Clock = std::map<int, std::size_t>;
  /// A key tells one of a task's moves by its kind of work and its sender.
  using Key = std::pair<unsigned, int>;

  struct Decision {
    std::size_t alternatives;
    /// `alternatives` stands for waiting.
    std::size_t chosen = 0;
    bool mayWait = false;

    std::size_t branches() const { return alternatives + (mayWait ? 1 : 0); }
  };
  struct TaskState {
    Clock clock;
    std::set<Key> asleep;
    /// For each move that the task has before it, this says what each of those inputs stems from.
    std::map<Key, std::deque<Clock>> causes;
  };
  struct MadeDecision {
    std::size_t place;
    std::set<Key> offered;
  };
  struct Run {
    std::size_t depth = 0;
    std::map<int, TaskState> tasks;
    /// Holds each task's decisions since time last passed. What comes later cannot race with earlier ones.
    std::map<int, std::vector<MadeDecision>> decisions;
    int lastMover = 0;
    bool redundant = false;
    bool diverged = false;
    bool heldBack = false;
  };

  static Key keyOf(const Move& move) { return {move.work, move.sender}; }
  bool isRoutine(const Move& move) const {
    return move.work == 0 || move.isBookkeeping || (move.isAnswer && !answersMatter_);
  }
  void noteArrivals(std::span<const Move> moves);
  void noteRaces(const Move& arrived, const Clock& cause);
  std::vector<std::size_t> nextAlternatives(std::span<const Move> moves);
  std::size_t decide(std::size_t alternatives);
  void make(const Move& move);

  bool answersMatter_;
  std::vector<Decision> path_;
  Run run_;
  std::set<int> waiters_;
};

}  // namespace teacup::testkit
