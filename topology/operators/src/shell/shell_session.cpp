#include "shell/shell_session.hpp"

#include <teacup/config/keys.hpp>

#include "secrets.hpp"

namespace teacup {
namespace {

Value groupingForChild(const Grouping& grouping) {
  constexpr std::array kTypes = {"SHUFFLE",
                                 "FIELDS",
                                 "FIELDS",
                                 "ALL",
                                 "NONE",
                                 "DIRECT",
                                 "LOCAL_OR_SHUFFLE",
                                 "CUSTOM_SERIALIZED",
                                 "CUSTOM_SERIALIZED",
                                 "CUSTOM_SERIALIZED",
                                 "CUSTOM_SERIALIZED"};
  static_assert(kTypes.size() == static_cast<std::size_t>(Grouping::Kind::Custom) + 1);
  ValueMap described{{"type", kTypes[static_cast<std::size_t>(grouping.kind)]}};
  if (described["type"] == Value("FIELDS")) described["fields"] = listOf(grouping.fields);
  return described;
}

Value contextForChild(const TopologyContext& context) {
  ValueMap components;
  ValueMap outputs;
  std::map<std::string, ValueMap> targets;
  std::map<std::string, ValueMap> groupings;
  std::map<std::string, ValueMap> fields;
  for (const std::string& id : context.getComponentIds()) {
    for (const int task : context.getComponentTasks(id)) components[std::to_string(task)] = id;
  }
  for (const auto& [stream, info] : context.getThisStreams()) outputs[stream] = listOf(info.output_fields);
  for (const auto& [stream, subscribers] : context.getThisTargets()) {
    for (const auto& [id, grouping] : subscribers) targets[stream][id] = groupingForChild(grouping);
  }
  for (const auto& [input, grouping] : context.getThisSources()) {
    if (isSystemId(input.streamId)) continue;
    groupings[input.componentId][input.streamId] = groupingForChild(grouping);
    fields[input.componentId][input.streamId] =
        listOf(context.getComponentOutputFields(input.componentId, input.streamId));
  }
  const auto nested = [](const auto& maps) { return ValueMap(maps.begin(), maps.end()); };
  return ValueMap{{"task->component", components},
                  {"taskid", context.getThisTaskId()},
                  {"componentid", context.getThisComponentId()},
                  {"streams", listOf(text::keysOf(outputs))},
                  {"stream->outputfields", outputs},
                  {"stream->target->grouping", nested(targets)},
                  {"source->stream->grouping", nested(groupings)},
                  {"source->stream->fields", nested(fields)}};
}

std::string textOf(const Value& value) {
  return value.is(Value::Type::String) ? std::string(value.asString()) : value.toString();
}

}  // namespace

ShellEmit::ShellEmit(const Value& message) : values(message["tuple"].asList()) {
  if (!message["stream"].isNull()) to.stream = message["stream"].asString();
  const std::int64_t task = message["task"].isNull() ? 0 : message["task"].asLong();
  if (task != 0) to.directTask = static_cast<int>(std::clamp<std::int64_t>(task, -1, INT32_MAX));
  wantsTaskIds = !to.directTask && message["need_task_ids"] != Value(false);
}

ShellSession::PidDirectory::PidDirectory() {
  std::string pattern = std::filesystem::temp_directory_path() / "teacup-pids-XXXXXX";
  if (::mkdtemp(pattern.data()) == nullptr) {
    throw Error(text::cat("cannot make ", pattern, ": ", std::generic_category().message(errno)));
  }
  path = pattern;
}

ShellSession::PidDirectory::~PidDirectory() {
  std::error_code ignored;
  std::filesystem::remove_all(path, ignored);
}

ShellSession::ShellSession(detail::ChildLaunch launch, const Config& conf, TopologyContext& context,
                           Collector& collector, Handler handler)
    : command_(launch.command),
      context_(context),
      collector_(collector),
      handler_(std::move(handler)),
      timeout_(keys::setting(conf, keys::kSubprocessTimeout).asLong()) {
  const Value variables = conf.get(keys::kEnvironment, ValueMap());
  for (const auto& [name, value] : variables.asMap()) launch.environment.emplace(name, textOf(value));
  guarded([&] {
    child_ = std::make_unique<ChildProcess>(launch, [this](std::string_view line) {
      // Storm's libraries take the end of their input for an error.
      context_.log(closing_ ? LogLevel::Info : LogLevel::Warn, text::cat("standard error: ", line));
    });
    send(
        ValueMap{{"conf", conf.entries()}, {"context", contextForChild(context)}, {"pidDir", pids_.path.string()}});
    await([this] { return greeted_; });
  });
}

void ShellSession::guarded(const std::function<void()>& action) {
  try {
    action();
  } catch (const Error& error) {
    std::string message = text::cat("the child ", withoutSecrets("", listOf(command_)).toString(300), " of ",
                                    text::quote(context_.getThisComponentId()), " ", error.what());
    if (!lastError_.empty()) message += "\nits last error: " + lastError_;
    if (const std::unique_ptr<ChildProcess> child = std::move(child_)) {
      child->stop(0);
      if (!child->errorTail().empty()) message += "\nthe end of its standard error:\n" + child->errorTail();
    }
    throw Error(message);
  }
}

void ShellSession::send(const Value& message) {
  lastTraffic_ = Clock::now();
  if (child_) child_->write(frame(message));
}

void ShellSession::ask(const Value& message) {
  ++syncsOwed_;
  lastAsked_ = message["command"];
  if (child_) child_->write(frame(message));
}

void ShellSession::awaitSyncs() {
  guarded([this] { await([this] { return syncsOwed_ == 0; }); });
  doubtfulSyncs_ = 0;
}

bool ShellSession::poll(std::chrono::milliseconds wait) {
  bool heard = false;
  if (child_) guarded([&] { heard = receive(static_cast<int>(wait.count())); });
  return heard;
}

bool ShellSession::isIdle() { return !child_ || (child_->awaitsInput() && !poll() && !reader_.holdsPart()); }

void ShellSession::warnOnce(std::string_view kind, const std::string& warning) {
  warnings_.warn(context_, kind, [&] { return "its child " + warning; });
}

void ShellSession::close() {
  constexpr int kGraceMilliseconds = 1000;
  poll();
  closing_ = true;
  if (const std::unique_ptr<ChildProcess> child = std::move(child_)) child->stop(kGraceMilliseconds);
}

void ShellSession::await(const std::function<bool()>& done) {
  constexpr int kSliceMilliseconds = 20;
  constexpr std::chrono::milliseconds kDoubt{900};  // It must be below the shortest timeout.
  auto heardAt = Clock::now();
  while (child_ && !done()) {
    const bool heard = receive(kSliceMilliseconds);
    const auto now = Clock::now();
    if (heard) heardAt = now;
    if (!heard && doubtfulSyncs_ > 0 && doubtfulSyncs_ >= syncsOwed_) {
      const bool noMoreWillCome = now - heardAt > kDoubt || (child_->awaitsInput() && !receive(0));
      if (noMoreWillCome) syncsOwed_ = 0;
    }
    if (now - heardAt > timeout_) {
      throw Error(text::cat("hangs: it has sent nothing for ", timeout_.count(), " s (", keys::kSubprocessTimeout,
                            ")", lastAsked_.isNull() ? "" : ", and owes the sync for " + lastAsked_.toString()));
    }
    if (!done() && context_.isStopping()) child_.reset();
  }
}

bool ShellSession::receive(int milliseconds) {
  constexpr int kExitMilliseconds = 500;
  reader_.append(child_->exchange(milliseconds));
  bool heard = false;
  while (const std::optional<Value> message = reader_.next()) {
    heard = true;
    try {
      handle(*message);
    } catch (const Error& error) {
      throw Error(text::cat("sent ", message->toString(200), ", which is refused: ", error.what()));
    }
  }
  if (child_->hasClosedOutput()) throw Error(child_->stop(kExitMilliseconds));
  return heard;
}

void ShellSession::handle(const Value& message) {
  if (!greeted_ && message["pid"].is(Value::Type::Long)) {
    greeted_ = true;
    return;
  }
  if (message["command"].isNull()) throw Error("it has no command");
  const std::string_view command = message["command"].asString();
  // pystorm follows each error with a sync of its own, and other libraries do not. So those are taken for answers
  // only if no others come.
  const bool followsError = afterError_;
  afterError_ = command == "error";
  if (command == "sync") {
    if (followsError) {
      ++doubtfulSyncs_;
    } else if (syncsOwed_ > 0) {
      --syncsOwed_;
    }
    return;
  }
  lastTraffic_ = Clock::now();
  if (command == "log") {
    const std::int64_t level = message["level"].is(Value::Type::Long) ? message["level"].asLong() : 2;
    context_.log(static_cast<LogLevel>(std::clamp<std::int64_t>(level, 1, 4) - 1), textOf(message["msg"]));
  } else if (command == "error") {
    lastError_ = text::shorten(textOf(message["msg"]), 4096);
    collector_.reportError(lastError_);
  } else if (command == "metrics") {
    updateMetric(message);
  } else if (!handler_(*this, command, message)) {
    throw Error("the command is unknown");
  }
}

void ShellSession::updateMetric(const Value& message) {
  const std::string name(message["name"].asString());
  const Value& amount = message["params"];
  if (amount.is(Value::Type::Double)) {
    context_.registerGauge(name).set(amount.asDouble());
  } else if (amount.is(Value::Type::Long)) {
    context_.registerCounter(name).inc(amount.asLong());
  } else if (amount.isNull()) {
    context_.registerCounter(name).inc();
  } else {
    warnOnce("metric",
             text::cat("sets metric ", text::quote(name), " to ", amount.toString(200), "; only numbers are kept"));
  }
}

}  // namespace teacup
