#pragma once

#include "drpc/server.hpp"

namespace teacup::drpc::detail {

/// The text that says whom a result is for: "SPOUT#CALL". It names no process, so a seed always gives the same.
struct ReturnInfo {
  /// Throws teacup::Error if the value is no such text.
  static ReturnInfo of(const Value& text);
  std::string toText() const { return spout + '#' + std::to_string(call); }

  std::string spout;
  Server::Id call;
};

/// Returns the server of that DRPCSpout in the task's topology. Throws teacup::Error if it is no such spout, or has
/// not opened.
std::shared_ptr<Server> serverOf(TopologyContext& context, const std::string& spout);

/// Gives the caller its result. One that nobody waits for is counted.
void returnResult(TopologyContext& context, Server& server, Server::Id call, const Value& result);

}  // namespace teacup::drpc::detail
