#include "tracing/fatal_events.hpp"

#include <teacup/config/keys.hpp>
#include <teacup/runtime/crash_reporter.hpp>

#include <csignal>

#include "host/component_host.hpp"
#include "scheduling/driven_fiber.hpp"
#include "scheduling/scheduler.hpp"
#include "tracing/signal_safe_writer.hpp"

namespace teacup {
namespace {

struct FatalSignal {
  int number;
  std::string_view name;
  struct sigaction before = {};
};
std::array<FatalSignal, 6> fatalSignals = {{{SIGSEGV, "SIGSEGV"},
                                            {SIGBUS, "SIGBUS"},
                                            {SIGFPE, "SIGFPE"},
                                            {SIGILL, "SIGILL"},
                                            {SIGTRAP, "SIGTRAP"},
                                            {SIGABRT, "SIGABRT"}}};
std::mutex reportersMutex;
std::atomic<int> reporters{0};  // It orders nothing.
thread_local bool exitingFromAFiber = false;
thread_local bool hasNamedTheTask = false;

void nameTheTask(SignalSafeWriter& out) {
  out << "teacup: ";
  const ComponentHost* host = ComponentHost::current();
  if (host == nullptr) {
    out << "a worker hook or a destructor";
    return;
  }
  out << (host->component().role == ComponentLayout::Role::Spout ? "spout " : "bolt ");
  out.quoted(host->getThisComponentId()) << " (task " << host->getThisTaskId() << ") of topology ";
  out.quoted(host->getStormId());
}

// The input comes last, and after a flush, since the crash may have damaged it.
void describeTheCall(SignalSafeWriter& out) {
  out.flush();
  const ComponentHost* host = ComponentHost::current();
  if (host == nullptr) return;
  if (host->isBeingDestroyed()) {
    out << " while it was being destroyed (a dead worker gets no cleanup, so join threads in a destructor)";
  }
  const std::span<const Tuple> inputs = host->inputsInHand();
  if (inputs.empty()) return;
  out << " while executing ";
  if (inputs.size() > 1) out << "a run of " << std::ssize(inputs) << " tuples, the first of them ";
  const detail::TupleData& first = inputs[0].data();
  if (first.rows > 1) {
    out << "a run of " << std::int64_t{first.rows} << " tuples, whose first column is ";
    out.values(ValuesView(first.column(0)));
  } else {
    out.values(first.values);
  }
  out << " from ";
  out.quoted(inputs[0].getSourceComponent()) << " (task " << inputs[0].getSourceTask() << ")";
}

void onFatalSignal(int number, siginfo_t* info, void* /*context*/) {
  const FatalSignal& signal = *std::ranges::find(fatalSignals, number, &FatalSignal::number);
  const FiberStack* stack = DrivenFiber::currentStack();
  ::sigaction(number, &signal.before, nullptr);
  if ((ComponentHost::current() != nullptr || stack != nullptr) && !hasNamedTheTask) {
    hasNamedTheTask = true;
    SignalSafeWriter out;
    nameTheTask(out);
    if (number == SIGSEGV && stack != nullptr && stack->guards(info->si_addr)) {
      out << " overflowed its stack of " << static_cast<std::int64_t>(stack->size() >> 10) << " KiB ("
          << keys::kStackSize << ")";
    } else {
      out << " crashed with " << signal.name;
    }
    describeTheCall(out);
    out << "\n";
  }
  // A fault happens again by itself, which leaves the next handler or the core file its true address.
  if (info->si_code <= 0 || number == SIGTRAP) static_cast<void>(::raise(number));
}

/// What a thread that runs user code has, for as long as it lives.
class WatchedThread {
 public:
  WatchedThread() = default;
  WatchedThread(const WatchedThread&) = delete;
  WatchedThread& operator=(const WatchedThread&) = delete;
  // Only exit() ends a thread's objects while it is running a fiber.
  ~WatchedThread() {
    if (Fiber::current() != nullptr) {
      exitingFromAFiber = true;
      SignalSafeWriter out;
      nameTheTask(out);
      out << " called exit()";
      describeTheCall(out);
      out << "; no cleanup is run\n";
    }
    const stack_t none{.ss_sp = nullptr, .ss_flags = SS_DISABLE, .ss_size = 0};
    if (signalStack_) ::sigaltstack(&none, nullptr);
  }

  /// The handler cannot run on a stack that has overflowed.
  void provideSignalStack() {
    constexpr std::size_t kBytes = 128 << 10;
    stack_t stack{};
    if (provided_) return;
    provided_ = true;
    if (::sigaltstack(nullptr, &stack) != 0 || stack.ss_flags != SS_DISABLE) return;
    signalStack_.reset(::operator new(kBytes, std::nothrow));
    stack = {.ss_sp = signalStack_.get(), .ss_flags = 0, .ss_size = kBytes};
    if (signalStack_) ::sigaltstack(&stack, nullptr);
  }

 private:
  bool provided_ = false;
  std::unique_ptr<void, void (*)(void*)> signalStack_{nullptr, ::operator delete };
};

}  // namespace

// Out of line, so that no caller keeps the variable's address while its fiber changes thread.
[[gnu::noinline]] void watchThisThread() {
  thread_local WatchedThread thread;
  if (reporters.load(std::memory_order_relaxed) > 0) thread.provideSignalStack();
}

bool isExitingFromAFiber() { return exitingFromAFiber; }

void abortNamingTheTask(std::string_view action) {
  hasNamedTheTask = true;
  {
    SignalSafeWriter out;
    nameTheTask(out);
    out << " " << action << "\n";
  }
  std::abort();
}

CrashReporter::CrashReporter() {
  const std::scoped_lock lock(reportersMutex);
  ++reporters;
  if (reporters == 1) {
    struct sigaction action {};
    action.sa_sigaction = onFatalSignal;
    action.sa_flags = SA_SIGINFO | SA_ONSTACK;
    for (FatalSignal& signal : fatalSignals) ::sigaction(signal.number, &action, &signal.before);
  }
  watchThisThread();
}

CrashReporter::~CrashReporter() {
  const std::scoped_lock lock(reportersMutex);
  --reporters;
  if (reporters > 0) return;
  for (const FatalSignal& signal : fatalSignals) {
    struct sigaction present {};
    ::sigaction(signal.number, nullptr, &present);
    if (present.sa_sigaction == onFatalSignal) ::sigaction(signal.number, &signal.before, nullptr);
  }
}

}  // namespace teacup
