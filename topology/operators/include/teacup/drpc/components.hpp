#pragma once

#include <teacup/components/context.hpp>
#include <teacup/errors.hpp>

/// Calls from outside that a topology answers. docs/drpc.md describes them.
namespace teacup::drpc {
namespace detail {
class Server;
}

/// Thrown by a call that has ended without a result.
class DRPCExecutionException : public Error {
 public:
  /// The reasons have Storm's names.
  enum class Type { SERVER_TIMEOUT, FAILED_REQUEST, SERVER_SHUTDOWN };

  DRPCExecutionException(Type type, const std::string& message) : Error(message), type_(type) {}
  Type type() const { return type_; }

 private:
  Type type_;
};

/// The part of a LocalDRPC that a topology needs.
class ILocalDRPC {
 public:
  /// The server is shared, since a spout may outlive this object.
  const std::shared_ptr<detail::Server>& server() const { return server_; }

 protected:
  explicit ILocalDRPC(std::shared_ptr<detail::Server> server) : server_(std::move(server)) {}
  ~ILocalDRPC() = default;

 private:
  std::shared_ptr<detail::Server> server_;
};

/// Emits each call of one function as ("args", "return-info"). If its tree fails, or the task stops, the call
/// fails. It finishes when the server has been shut down.
class DRPCSpout : public IRichSpout {
 public:
  /// Several tasks, and several topologies, share the calls of a function.
  DRPCSpout(std::string function, const ILocalDRPC& drpc)
      : function_(std::move(function)), server_(drpc.server()) {}

  void declareOutputFields(OutputFieldsDeclarer& declarer) const override {
    declarer.declare({"args", "return-info"});
  }
  ComponentTraits traits() const override { return {.onlyLocal = "a spout of a LocalDRPC"}; }
  void open(const Config& conf, TopologyContext& context, SpoutOutputCollector& collector) override;
  void nextTuple() override;
  void ack(const Value& messageId) override;
  void fail(const Value& messageId) override;

 private:
  struct Session;

  std::string function_;
  std::shared_ptr<detail::Server> server_;
  std::shared_ptr<Session> session_;
};

/// Answers the calls of a DRPCSpout in the same topology. Its input is (result, return-info). A result that is not
/// text is written as Value::toString() does.
class ReturnResults : public IRichBolt {
 public:
  void prepare(const Config& conf, TopologyContext& context, OutputCollector& collector) override;
  void execute(const Tuple& input) override;

 private:
  TopologyContext* context_ = nullptr;
  OutputCollector* out_ = nullptr;
};

}  // namespace teacup::drpc
