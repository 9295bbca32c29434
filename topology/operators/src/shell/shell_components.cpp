#include <teacup/config/keys.hpp>
#include <teacup/errors.hpp>
#include <teacup/shell/shell_components.hpp>

#include "shell/shell_session.hpp"

namespace teacup {

ShellComponent::ShellComponent(std::vector<std::string> command, Fields fields) : launch_{std::move(command)} {
  if (launch_.command.empty()) throw UsageError("a shell component needs a command");
  if (!fields.empty()) streams_.declare(std::move(fields));
}

void ShellComponent::declareTo(OutputFieldsDeclarer& declarer) const {
  for (const auto& [stream, info] : streams_.streams()) {
    declarer.declareStream(stream, info.direct, info.output_fields);
  }
}

Config ShellComponent::configuration() { return Config().put(keys::kDedicatedThread, true); }

void ShellSpout::open(const Config& conf, TopologyContext& context, SpoutOutputCollector& collector) {
  session_ = std::make_shared<ShellSession>(
      launch(), conf, context, collector,
      [&collector](ShellSession& session, std::string_view name, const Value& message) {
        if (name == "finish") {  // This is Teacup's one addition to the protocol.
          collector.finish();
          return true;
        }
        if (name != "emit") return false;
        const ShellEmit emit(message);
        const TaskIds receivers = collector.send(emit.to, emit.values, message["id"]);
        if (emit.wantsTaskIds) session.send(listOf(receivers));
        return true;
      });
}

void ShellSpout::close() { session_->close(); }
void ShellSpout::ask(std::string_view command, const Value& messageId) {
  session_->ask(ValueMap{{"command", command}, {"id", messageId}});
  session_->awaitSyncs();
}

}  // namespace teacup
