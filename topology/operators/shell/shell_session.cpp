#include "shell/shell_session.hpp"

#include <teacup/config/keys.hpp>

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
                                 "CUSTOM_SERIALIZED"};
  ValueMap described{{"type", kTypes[static_cast<std::size_t>(grouping.kind)]}};
  if (described["type"] == Value("FIELDS")) described["fields"] = listOf(grouping.fields);
  return described;
}

Value contextForChild(const TopologyContext& context) {
  ValueMap components, outputs;
  std::map<std::string, ValueMap> targets, groupings, fields;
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

}  // namespace

ShellEmit::ShellEmit(const Value& message) : values(message["tuple"].asList()) {
  if (!message["stream"].isNull()) to.stream = message["stream"].asString();
  if (!message["task"].isNull())
    to.directTask = static_cast<int>(std::clamp<std::int64_t>(message["task"].asLong(), 0, INT32_MAX));
  wantsTaskIds = !to.directTask && message["need_task_ids"] != Value(false);
}

ShellSession::PidDirectory::PidDirectory() {
  std::string pattern = std::filesystem::temp_directory_path() / "teacup-pids-XXXXXX";
  if (::mkdtemp(pattern.data()) == nullptr)
    throw Error(text::cat("cannot make ", pattern, ": ", std::generic_category().message(errno)));
  path = pattern;
}

ShellSession::PidDirectory::~PidDirectory() {
  std::error_code ignored;
  std::filesystem::remove_all(path, ignored);
}

ShellSession::ShellSession(std::vector<std::string> command, const Config& conf, TopologyContext& context,
                           Collector& collector, Handler handler)
    : command_(std::move(command)),
      context_(context),
      collector_(collector),
      handler_(std::move(handler)),
      timeout_(keys::setting(conf, keys::kSubprocessTimeout).asLong()) {
  guarded([&] {
    child_ = std::make_unique<ChildProcess>(command_);
    send(
        ValueMap{{"conf", conf.entries()}, {"context", contextForChild(context)}, {"pidDir", pids_.path.string()}});
    await([this] { return greeted_; });
  });
}

void ShellSession::guarded(const std::function<void()>& action) {
  try {
    action();
  } catch (const Error& error) {
    std::string message = text::cat("the child ", listOf(command_).toString(300), " of ",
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
  if (child_) child_->write(frame(message));
}

void ShellSession::ask(const Value& message) {
  send(message);
  synced_ = doubtfulSync_ = false;
  guarded([this] { await([this] { return synced_; }); });
}

void ShellSession::poll() {
  if (child_) guarded([this] { receive(0); });
}

void ShellSession::close() {
  constexpr int kGraceMilliseconds = 1000;
  if (const std::unique_ptr<ChildProcess> child = std::move(child_)) child->stop(kGraceMilliseconds);
}

// The child lives in real time even in a simulation, so its silence is not measured on the cluster's clock.
void ShellSession::await(const std::function<bool()>& done) {
  constexpr int kSliceMilliseconds = 20;
  constexpr std::chrono::milliseconds kDoubt{900};  // Below the shortest timeout.
  for (auto heardAt = std::chrono::steady_clock::now(); child_ && !done();) {
    const bool heard = receive(kSliceMilliseconds);
    const auto now = std::chrono::steady_clock::now();
    if (heard) heardAt = now;
    if (doubtfulSync_ && now - heardAt > kDoubt) synced_ = std::exchange(doubtfulSync_, false);
    if (now - heardAt > timeout_)
      throw Error(
          text::cat("hangs: it has sent nothing for ", timeout_.count(), " s (", keys::kSubprocessTimeout, ")"));
    if (!done() && context_.isStopping()) child_.reset();
  }
}

bool ShellSession::receive(int milliseconds) {
  constexpr int kExitMilliseconds = 500;
  reader_.append(child_->exchange(milliseconds));
  bool heard = false;
  for (std::optional<Value> message; (message = reader_.next()); heard = true) {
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
  // pystorm follows each error with a sync of its own, and other libraries do not. So that one is taken for the
  // answer only if nothing comes after it.
  doubtfulSync_ = std::exchange(afterError_, command == "error") && command == "sync";
  if (command == "sync") {
    synced_ = !doubtfulSync_;
  } else if (command == "log") {
    const std::int64_t level = message["level"].is(Value::Type::Long) ? message["level"].asLong() : 2;
    context_.log(static_cast<LogLevel>(std::clamp<std::int64_t>(level, 1, 4) - 1), message["msg"].asString());
  } else if (command == "error") {
    lastError_ = text::shorten(std::string(message["msg"].asString()), 4096);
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
  if (amount.is(Value::Type::Double)) return context_.registerGauge(name).set(amount.asDouble());
  context_.registerCounter(name).inc(amount.isNull() ? 1 : amount.asLong());
}

}  // namespace teacup
