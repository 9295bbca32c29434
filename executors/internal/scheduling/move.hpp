#pragma once

#include <teacup/runtime/schedule.hpp>

#include <cstdint>
#include <span>

// A simulation with EngineTuning::singleMoves decides, before each step, which task does what.
namespace teacup {

class Fiber;

/// Something that a task could do in its next turn.
struct Move {
  int task = 0;
  /// The kind of work. It is 0 for routine, which is all that the task can do when it is possible: to follow an
  /// order, to go on after a wait, or to find that there is no work.
  unsigned work = 0;
  /// Input comes from this task.
  int sender = 0;
  /// This counts how many inputs of that sender are waiting.
  std::uint32_t waiting = 1;
  bool possible = true;
  /// This says whether it is an acker's, or brings one of the user's spouts an answer.
  bool isAnswer = false;
  /// This says whether it reads messages of the checkpoints that have no bearing on where those fall among the
  /// tuples.
  bool isBookkeeping = false;
  /// This says whether a full queue keeps the task from some work.
  bool heldBack = false;
  /// This says whether it is in the middle of a call, such as in teacup::sleep.
  bool waitsInCall = false;
  /// This says how far downstream the task is.
  int depth = 0;
  Fiber* fiber = nullptr;
  /// These name the task, its work and the sender as a schedule does.
  std::uint32_t taskName = 0;
  Schedule::Event event = Schedule::Event::Turn;
  std::uint32_t senderName = 0;
};

namespace detail {

/// Makes such a simulation's decisions.
class Guide {
 public:
  virtual ~Guide() = default;
  /// Returns the place in `moves` of one that is possible.
  virtual std::size_t chooseMove(std::span<const Move> moves) = 0;
  /// Makes a decision inside a move, such as the receiver under a shuffle.
  virtual std::size_t choose(std::size_t count) = 0;
  /// No move is possible, so what follows comes from the clock or from the cluster.
  virtual void onIdle() = 0;
};

}  // namespace detail
}  // namespace teacup
