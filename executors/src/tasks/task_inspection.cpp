// A task tells a simulator and the dashboard these things about itself.
#include "tasks/task.hpp"

namespace teacup {

std::vector<ContentsTable> Task::contents(const ContentsQuery& query) {
  if (host() == nullptr) return {};
  return host()->runtime().inspection().tables(query);
}

std::future<std::vector<ContentsTable>> Task::askForContents(ContentsQuery query) {
  const bool wasAsked = isAskedForContents_.exchange(true);
  if (wasAsked) return {};
  const auto reading =
      std::make_shared<std::packaged_task<std::vector<ContentsTable>()>>([this, query = std::move(query)] {
        isAskedForContents_ = false;
        return contents(query);
      });
  std::future<std::vector<ContentsTable>> answer = reading->get_future();
  command([reading] { (*reading)(); });
  return answer;
}

std::string_view Task::findUnnoticedWork() {
  if (outbox_.holdsBatches() || acks_.holdsAck()) return "holds a batch or an ack";
  if (outbox_.waitsAtAnEmptyGate()) return "is held back by an empty queue";
  if (report_.waitsInBoost) return "";
  if (awaited_ != nullptr) {
    return nextInterruption() == kRunnable || (*awaited_)() ? "waits for what has happened" : "";
  }
  if (hasCommands()) return "has a command";
  if (!isWorking()) return "";
  now_ = scheduler().now();
  const unsigned barred = barredWork();
  const bool mayRead = (barred & Input) == 0 && mailbox_.nextRelease() == kNever;
  if (possibleWork(barred) != 0 || (mayRead && mailbox_.gate().depth() != 0)) return "has work";
  return nextDeadline(barred) < wakeAt_ ? "has not asked to be woken for its next work" : "";
}

void Task::listMoves(Fiber& fiber, std::vector<Move>& moves) {
  using Role = ComponentLayout::Role;
  const bool isBolt = component_.role == Role::Bolt;
  const bool isAcker = component_.role == Role::Acker;
  Move move{.task = id_, .depth = -1, .fiber = &fiber};
  if (isBolt) move.depth = component_.stage.depth;
  if (isAcker) move.depth = INT32_MAX;
  unsigned possible = 0;
  if (awaited_ != nullptr) {
    move.heldBack = outbox_.overflows();
    move.waitsInCall = true;
  } else if (isWorking() && !hasCommands()) {
    now_ = scheduler().now();
    possible = possibleWork(barredWork());
    move.heldBack = report_.backedUp && possible != possibleWork(0);
  }
  // The input must not be taken to be over while a timer is due.
  if (possible != 0) mailbox_.signal().unsettle();
  const auto add = [&](unsigned work, bool isPossible) -> Move& {
    move.work = work;
    move.event = work != 0 ? eventOf(static_cast<Work>(work)) : Schedule::Event::Turn;
    move.possible = isPossible;
    move.isAnswer = work == Input && (isAcker || (!isBolt && !isSystemId(component_.id)));
    move.isBookkeeping = work == Messages && (isSystemId(component_.id) ||
                                              (isBolt && environment_.coordination.boltMessagesAreBookkeeping));
    return moves.emplace_back(move);
  };
  add(0, possible == 0);
  const std::map<int, std::uint32_t> waiting = mailbox_.waitingBySender();
  for (const auto& [sender, count] : waiting) {
    Move& input = add(Input, (possible & Input) != 0);
    input.sender = sender;
    input.waiting = count;
  }
  for (unsigned work = waiting.empty() ? Input : Timers; work <= possible; work <<= 1) {
    if ((possible & work) != 0) add(work, true);
  }
}

Schedule::Event Task::eventOf(Work work) {
  switch (work) {
    case Input: break;
    case Timers: return Schedule::Event::Timer;
    case Poll: return Schedule::Event::Poll;
    case Timeouts: return Schedule::Event::Timeout;
    case ExternalCalls: return Schedule::Event::Calls;
    case Messages: return Schedule::Event::Message;
    case Fibers: return Schedule::Event::Fiber;
  }
  return Schedule::Event::Input;
}

std::string_view Task::describeWork(Work work) const {
  switch (work) {
    case Input: break;
    case Timers: return "runs a timer";
    case Poll: return "is asked for a tuple";
    case Timeouts: return "times a tree out";
    case ExternalCalls: return "makes another thread's calls";
    case Messages: return "reads a message from the runtime";
    case Fibers: return "runs one of its fibers";
  }
  switch (component_.role) {
    case ComponentLayout::Role::Spout: return "reads an answer";
    case ComponentLayout::Role::Bolt: return "takes its next input";
    case ComponentLayout::Role::Acker: break;
  }
  return "updates a tree";
}

}  // namespace teacup
