#pragma once

#include <teacup/components/context.hpp>

namespace teacup {

class ShellSession;

namespace detail {
struct ChildLaunch {
  std::vector<std::string> command;
  /// "" for the program's own.
  std::string folder = {};
  /// On top of the program's own.
  std::map<std::string, std::string> environment = {};
};
}  // namespace detail

/// A child process that speaks Storm's multi-language protocol. Each task starts its own, on a dedicated thread.
class ShellComponent : public detail::RunsCommand {
 public:
  /// The program and its arguments; no shell sees them. `fields` are those of the default stream.
  explicit ShellComponent(std::vector<std::string> command, Fields fields = {});

  /// The program and its arguments.
  const std::vector<std::string>& command() const override { return launch_.command; }
  /// A further stream that the child emits on.
  void declareStream(std::string_view stream, Fields fields, bool direct = false) {
    streams_.declareStream(stream, direct, std::move(fields));
  }
  /// The folder that the child starts in, in place of the program's.
  void setFolder(std::string folder) { launch_.folder = std::move(folder); }
  /// "" if it has not been set.
  const std::string& folder() const { return launch_.folder; }
  /// Variables for the child, on top of the program's own and of `topology.environment`.
  void setEnv(std::map<std::string, std::string> variables) { launch_.environment = std::move(variables); }
  /// Whether its command says all that it takes to start it.
  bool isBareCommand() const override { return launch_.folder.empty() && launch_.environment.empty(); }

 protected:
  /// How to start the child.
  const detail::ChildLaunch& launch() const { return launch_; }
  /// Declares those.
  void declareTo(OutputFieldsDeclarer& declarer) const;
  /// What every shell component sets for itself.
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
