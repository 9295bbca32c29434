#include "state/loaded_commit.hpp"

#include <teacup/text.hpp>

#include <algorithm>

namespace teacup {

std::optional<StateStamp> StateStamp::of(const Value& stored) {
  using enum Value::Type;
  const auto types = {String, String, String, Long};
  if (!stored.is(List) || !std::ranges::equal(stored.asList(), types, {}, &Value::type)) return std::nullopt;
  const ValueList& parts = stored.asList();
  return StateStamp{std::string(parts[0].asString()), std::string(parts[1].asString()),
                    std::string(parts[2].asString()), parts[3].asLong()};
}

std::string StateStamp::describeWriter() const {
  return text::cat("topology ", text::quote(topology), " with another state, which was in ", text::quote(address));
}

LoadedCommit LoadedCommit::ofMessage(const Value& sent) {
  const ValueList& parts = sent.asList();
  LoadedCommit loaded{StateStamp::of(parts[0]).value()};
  loaded.isByDefault = parts[1].asBool();
  loaded.acceptsOutputs = parts[2].asBool();
  loaded.oldPositions = static_cast<OldPositions>(parts[3].asLong());
  loaded.isRescaled = parts[4].asBool();
  loaded.userTasksBeforeGuess = static_cast<int>(parts[5].asLong());
  loaded.runtimeTasksBeforeGuess = static_cast<int>(parts[6].asLong());
  return loaded;
}

Value LoadedCommit::toMessage() const {
  return Value::list({toValue(), isByDefault, acceptsOutputs, static_cast<int>(oldPositions), isRescaled,
                      userTasksBeforeGuess, runtimeTasksBeforeGuess});
}

}  // namespace teacup
