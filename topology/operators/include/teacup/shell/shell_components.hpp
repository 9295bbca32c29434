#pragma once

#include <teacup/components/context.hpp>

namespace teacup {

class ShellSession;

namespace detail {
struct ChildLaunch {
  std::vector<std::string> command;
  /// If it is empty, the child starts in the program's own folder.
  std::string folder = {};
  /// These variables are added to the program's own.
  std::map<std::string, std::string> environment = {};
};
}  // namespace detail

/// A child process that speaks Storm's multi-language protocol. Each task starts its own, on a dedicated thread.
class ShellComponent : public detail::RunsCommand {
 public:
  /// `command` is the program and its arguments; no shell sees them. `fields` are those of the default stream.
  explicit ShellComponent(std::vector<std::string> command, Fields fields = {});

  const std::vector<std::string>& command() const override { return launch_.command; }
  /// Declares a further stream that the child emits on.
  void declareStream(std::string_view stream, Fields fields, bool direct = false) {
    streams_.declareStream(stream, direct, std::move(fields));
  }
  /// Sets the folder that the child starts in, in place of the program's.
  void setFolder(std::string folder) { launch_.folder = std::move(folder); }
  /// Returns "" if no folder has been set.
  const std::string& folder() const { return launch_.folder; }
  /// Sets variables for the child, on top of the program's own and of `topology.environment`.
  void setEnv(std::map<std::string, std::string> variables) { launch_.environment = std::move(variables); }
  /// Returns whether the command alone is enough to start the child.
  bool isBareCommand() const override { return launch_.folder.empty() && launch_.environment.empty(); }

 protected:
  const detail::ChildLaunch& launch() const { return launch_; }
  void declareTo(OutputFieldsDeclarer& declarer) const;
  /// Returns the config that every shell component sets for itself.
  static Config configuration();

 private:
  detail::ChildLaunch launch_;
  OutputFieldsDeclarer streams_;
};

/// A bolt that is a child process, which speaks Storm's multi-language protocol.
class ShellBolt : public IRichBolt, public ShellComponent {
 public:
  using ShellComponent::ShellComponent;

  void declareOutputFields(OutputFieldsDeclarer& declarer) const override { declareTo(declarer); }
  Config getComponentConfiguration() const override { return configuration(); }
  void prepare(const Config& conf, TopologyContext& context, OutputCollector& collector) override;
  void execute(const Tuple& input) override;
  void cleanup() override;

 private:
  class Running;
  std::shared_ptr<Running> running_;
};

/// A spout that is a child process, which speaks Storm's multi-language protocol.
class ShellSpout : public IRichSpout, public ShellComponent {
 public:
  using ShellComponent::ShellComponent;

  void declareOutputFields(OutputFieldsDeclarer& declarer) const override { declareTo(declarer); }
  Config getComponentConfiguration() const override { return configuration(); }
  void open(const Config& conf, TopologyContext& context, SpoutOutputCollector& collector) override;
  void close() override;
  void activate() override { ask("activate"); }
  void deactivate() override { ask("deactivate"); }
  void nextTuple() override { ask("next"); }
  void ack(const Value& messageId) override { ask("ack", messageId); }
  void fail(const Value& messageId) override { ask("fail", messageId); }

 private:
  void ask(std::string_view command, const Value& messageId = {});

  std::shared_ptr<ShellSession> session_;
};

}  // namespace teacup
