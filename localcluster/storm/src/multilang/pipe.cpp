#include "multilang/pipe.hpp"

#include <teacup/runtime/clock.hpp>

#include <fcntl.h>
#include <poll.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include <csignal>

namespace teacup::storm {
namespace {
std::atomic<bool> terminated{false};  // Set by the signal handler. It orders nothing.

// Storm holds a long number with an exponent as a BigDecimal, and writes that as an integer if its digits end
// exactly at the units. One more zero keeps it a double.
std::string keepingDoubles(std::string json) {
  bool inString = false;
  for (std::size_t at = 0; at < json.size(); ++at) {
    if (json[at] == '"') inString = !inString;
    if (json[at] == '\\') ++at;
    if (inString || json[at] != 'e' || json[at + 1] != '+') continue;
    const std::size_t beforeDigits = json.find_last_not_of("0123456789", at - 1);
    if (json[beforeDigits] == '.' && std::strtoul(&json[at + 2], nullptr, 10) == at - 1 - beforeDigits)
      json.insert(at++, "0");
  }
  return json;
}

}  // namespace

WorkerPipe::WorkerPipe()
    : input_(::fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 3)),
      output_(::fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 3)),
      interrupts_(::eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK)) {
  std::array<int, 2> ends{};
  if (!interrupts_ || ::pipe2(ends.data(), O_CLOEXEC) != 0) throw Error("cannot make a pipe");
  prints_ = Descriptor(ends[0]);
  const Descriptor printing(ends[1]), nothing(::open("/dev/null", O_RDONLY | O_CLOEXEC));
  ::dup2(nothing.get(), STDIN_FILENO);
  ::dup2(printing.get(), STDOUT_FILENO);
  ::dup2(printing.get(), STDERR_FILENO);
  static_cast<void>(std::setvbuf(stdout, nullptr, _IOLBF, 0));
  static_cast<void>(std::signal(SIGPIPE, SIG_IGN));
  static_cast<void>(std::signal(SIGTERM, [](int) { terminated = true; }));
}

bool WorkerPipe::wasTerminated() { return terminated; }

// Storm does not read a child's standard error while it runs, so a program that printed much there would block.
void WorkerPipe::forwardPrints() {
  std::thread([this] {
    std::array<char, 8192> piece{};
    for (ssize_t got = 0; (got = ::read(prints_.get(), piece.data(), piece.size())) != 0;) {
      if (got > 0) log(LogLevel::Info, {piece.data(), static_cast<std::size_t>(got)});
    }
  }).detach();  // The process exits without destroying this object.
}

// Any message counts as a heartbeat, and Storm drops a log line of the lowest level. While this process waits for a
// command, Storm expects none, and may not be reading.
void WorkerPipe::beatWhileBusy(Duration timeout) {
  std::thread([this, interval = std::min<Duration>(timeout / 4, std::chrono::seconds(1))] {
    for (;; std::this_thread::sleep_for(interval)) {
      if (!reading_) send(ValueMap{{"command", "log"}, {"msg", "busy"}, {"level", 0}});
    }
  }).detach();
}

void WorkerPipe::interrupt() { ::eventfd_write(interrupts_.get(), 1); }

std::optional<Value> WorkerPipe::read(TimePoint deadline, bool interruptible) {
  constexpr std::chrono::milliseconds kSlice{200};  // The signal may go to another thread.
  while (open_ && !terminated) {
    if (std::optional<Value> message = reader_.next()) return message;
    flush();
    const Duration left = deadline - now();
    if (left <= Duration::zero()) return std::nullopt;
    std::array<pollfd, 2> wanted{{{input_.get(), POLLIN, 0}, {interrupts_.get(), POLLIN, 0}}};
    const auto wait = std::chrono::ceil<std::chrono::milliseconds>(std::min<Duration>(left, kSlice));
    reading_ = true;
    const int ready = ::poll(wanted.data(), interruptible ? 2 : 1, static_cast<int>(wait.count()));
    reading_ = false;
    if (ready <= 0) continue;
    if (eventfd_t count = 0; wanted[0].revents == 0 && ::eventfd_read(interrupts_.get(), &count) == 0)
      return std::nullopt;
    std::array<char, 16384> piece;  // NOLINT(cppcoreguidelines-pro-type-member-init)
    const ssize_t got = ::read(input_.get(), piece.data(), piece.size());
    if (got > 0) reader_.append({piece.data(), static_cast<std::size_t>(got)});
    if (got == 0 || (got < 0 && errno != EINTR)) break;
  }
  open_ = false;
  return std::nullopt;
}

std::optional<Value> WorkerPipe::receive(TimePoint deadline) {
  if (putOff_.empty() || !open_) return read(deadline, true);
  Value first = std::move(putOff_.front());
  putOff_.pop_front();
  return first;
}

std::vector<int> WorkerPipe::receiveTaskIds() {
  std::vector<int> ids;
  while (std::optional<Value> message = read(kNever, false)) {
    if (!message->is(Value::Type::List)) {
      putOff_.push_back(std::move(*message));
      continue;
    }
    for (const Value& id : message->asList()) ids.push_back(static_cast<int>(id.asLong()));
    break;
  }
  return ids;
}

void WorkerPipe::send(const Value& message) {
  constexpr std::size_t kLongestHeld = 16384;
  const std::string framed =
      keepingDoubles(toLossyJson(message)) + "\nend\n";  // Only a log line can lose anything.
  const std::scoped_lock lock(mutex_);
  unsent_ += framed;
  if (unsent_.size() > kLongestHeld || !onServingThread()) flushLocked();
}

void WorkerPipe::log(LogLevel level, std::string_view message) {
  send(ValueMap{{"command", "log"}, {"msg", message}, {"level", static_cast<int>(level) + 1}});
}
void WorkerPipe::reportError(std::string_view message) { send(ValueMap{{"command", "error"}, {"msg", message}}); }

void WorkerPipe::flush() {
  const std::scoped_lock lock(mutex_);
  flushLocked();
}

void WorkerPipe::flushLocked() {
  for (std::string_view rest = unsent_; !rest.empty();) {
    const ssize_t written = ::write(output_.get(), rest.data(), rest.size());
    if (written < 0 && errno != EINTR) break;  // The worker has gone, which the next read shows.
    rest.remove_prefix(static_cast<std::size_t>(std::max<ssize_t>(written, 0)));
  }
  unsent_.clear();
}

}  // namespace teacup::storm
