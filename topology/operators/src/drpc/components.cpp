#include <teacup/text.hpp>

#include <charconv>

#include "drpc/return_info.hpp"
#include "warn_once.hpp"

namespace teacup::drpc {
namespace detail {
namespace {

struct ServersBySpout {
  static std::shared_ptr<ServersBySpout> of(TopologyContext& context) {
    return context.shared<ServersBySpout>("drpc");
  }

  std::mutex mutex;
  std::map<std::string, std::shared_ptr<Server>> servers;
};

}  // namespace

ReturnInfo ReturnInfo::of(const Value& given) {
  const std::string_view written = given.is(Value::Type::String) ? given.asString() : "";
  const std::size_t mark = written.rfind('#');
  const std::string_view digits = mark == std::string_view::npos ? "" : written.substr(mark + 1);
  Server::Id call = 0;
  const auto [end, error] = std::from_chars(digits.begin(), digits.end(), call);
  if (error != std::errc() || end != digits.end()) {
    throw Error(
        text::cat("the second value of a result must be a DRPCSpout's return-info, but is ", given.toString(80)));
  }
  return {std::string(written.substr(0, mark)), call};
}

std::shared_ptr<Server> serverOf(TopologyContext& context, const std::string& spout) {
  const auto known = ServersBySpout::of(context);
  const std::scoped_lock lock(known->mutex);
  const auto found = known->servers.find(spout);
  if (found == known->servers.end()) {
    throw Error(text::cat("a result is for ", text::quote(spout), ", which is no DRPCSpout of this topology"));
  }
  return found->second;
}

void returnResult(TopologyContext& context, Server& server, Server::Id call, const Value& result) {
  std::string written = result.is(Value::Type::String) ? std::string(result.asString()) : result.toString();
  const bool wasAwaited = server.answer(call, std::move(written));
  if (wasAwaited) return;
  countAndWarnOnce(context, "stale_results", [&] {
    return text::cat("has the result ", result.toString(80),
                     " for a call that has ended; such results are counted, and dropped");
  });
}

}  // namespace detail

struct DRPCSpout::Session {
  Session(std::shared_ptr<detail::Server> given, int joinedAs, TopologyContext& context,
          SpoutOutputCollector& collector)
      : server(std::move(given)), number(joinedAs), id(context.getThisComponentId()), out(collector) {}
  Session(const Session&) = delete;
  ~Session() { server->leave(number); }

  std::shared_ptr<detail::Server> server;
  int number;
  std::string id;
  SpoutOutputCollector& out;
};

void DRPCSpout::open(const Config& /*conf*/, TopologyContext& context, SpoutOutputCollector& collector) {
  session_ = std::make_shared<Session>(server_, server_->join(function_, context.waker()), context, collector);
  const auto known = detail::ServersBySpout::of(context);
  const std::scoped_lock lock(known->mutex);
  known->servers[session_->id] = server_;
}

void DRPCSpout::nextTuple() {
  const auto call = server_->take(session_->number);
  if (call) {
    const auto& [id, args] = *call;
    session_->out.emit({args, detail::ReturnInfo{session_->id, id}.toText()}, id);
  } else if (server_->isShutDown()) {
    session_->out.finish();
  } else {
    session_->out.waitForWake();
  }
}

void DRPCSpout::ack(const Value& messageId) { server_->noteAcked(messageId.asLong()); }
void DRPCSpout::fail(const Value& messageId) { server_->fail(messageId.asLong()); }

void ReturnResults::prepare(const Config& /*conf*/, TopologyContext& context, OutputCollector& collector) {
  context_ = &context;
  out_ = &collector;
}

void ReturnResults::execute(const Tuple& input) {
  if (!input.isSystem()) {
    const auto [spout, call] = detail::ReturnInfo::of(input.getValue(1));
    detail::returnResult(*context_, *detail::serverOf(*context_, spout), call, input.getValue(0));
  }
  out_->ack(input);
}

}  // namespace teacup::drpc
