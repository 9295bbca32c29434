#pragma once

#include <teacup/components/context.hpp>

#include <filesystem>

#include "multilang/framing.hpp"
#include "shell/child_process.hpp"

namespace teacup {

/// What a child asks to emit.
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
  /// Takes any other command. False if it does not know it.
  using Handler = std::function<bool(ShellSession&, std::string_view command, const Value& message)>;

  ShellSession(std::vector<std::string> command, const Config& conf, TopologyContext& context, Collector& collector,
               Handler handler);
  ShellSession(const ShellSession&) = delete;
  ShellSession& operator=(const ShellSession&) = delete;
  ~ShellSession() = default;

  void send(const Value& message);
  /// Sends a message that the child answers with a sync, and handles all that comes before that.
  void ask(const Value& message);
  /// Handles what has come, without waiting.
  void poll();
  void close();

 private:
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
  std::unique_ptr<ChildProcess> child_;  // Null once it has ended.
  MessageReader reader_;
  bool greeted_ = false;
  bool synced_ = false, afterError_ = false, doubtfulSync_ = false;
  std::string lastError_;
};

}  // namespace teacup
