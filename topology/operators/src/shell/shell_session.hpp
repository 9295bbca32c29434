#pragma once

#include <teacup/components/context.hpp>

#include <filesystem>

#include "shell/child_process.hpp"
#include "shell/framing.hpp"
#include "warn_once.hpp"

namespace teacup {

/// Holds what a child asks to emit.
struct ShellEmit {
  explicit ShellEmit(const Value& message);

  Destination to;  // It points into the message.
  ValuesView values;
  bool wantsTaskIds;
};

/// The parent's side of the protocol, as far as spouts and bolts share it: the handshake, logs, errors, metrics and
/// syncs. Whatever goes wrong ends the child, and throws teacup::Error with the end of its standard error.
class ShellSession {
 public:
  /// Takes any other command. Returns false if it does not know the command.
  using Handler = std::function<bool(ShellSession&, std::string_view command, const Value& message)>;

  ShellSession(detail::ChildLaunch launch, const Config& conf, TopologyContext& context, Collector& collector,
               Handler handler);
  ShellSession(const ShellSession&) = delete;
  ShellSession& operator=(const ShellSession&) = delete;
  ~ShellSession() = default;

  void send(const Value& message);
  /// Sends a message that the child answers with a sync.
  void ask(const Value& message);
  /// Handles all that comes before the last of those answers.
  void awaitSyncs();
  /// Handles what comes within that time. Returns whether anything did.
  bool poll(std::chrono::milliseconds wait = {});
  /// Returns whether the child is known to have said all that it will say until it is sent more.
  bool isIdle();
  /// Returns whether the subprocess timeout has passed since the last message, either way, that was no heartbeat.
  bool hasFallenSilent() const { return Clock::now() - lastTraffic_ > timeout_; }
  /// Logs the first warning of each kind, as a sentence about the child.
  void warnOnce(std::string_view kind, const std::string& warning);
  void close();

 private:
  // The child lives in real time even in a simulation, so its silence is not measured on the cluster's clock.
  using Clock = std::chrono::steady_clock;

  struct PidDirectory {
    PidDirectory();
    ~PidDirectory();
    std::filesystem::path path;
  };

  void guarded(const std::function<void()>& action);
  void await(const std::function<bool()>& done);
  bool receive(int milliseconds);
  void handle(const Value& message);
  void updateMetric(const Value& message);

  std::vector<std::string> command_;
  TopologyContext& context_;
  Collector& collector_;
  Handler handler_;
  std::chrono::seconds timeout_;
  PidDirectory pids_;
  MessageReader reader_;
  bool greeted_ = false;
  bool afterError_ = false;
  bool closing_ = false;
  std::int64_t syncsOwed_ = 0;
  std::int64_t doubtfulSyncs_ = 0;
  Clock::time_point lastTraffic_;
  WarnOnce warnings_;
  Value lastAsked_;  // This is the last command that a spout was sent.
  std::string lastError_;
  // It is null once the child has ended. It is the last member, since it logs while it is destroyed.
  std::unique_ptr<ChildProcess> child_;
};

}  // namespace teacup
