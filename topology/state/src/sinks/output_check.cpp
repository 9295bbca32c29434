#include <teacup/errors.hpp>
#include <teacup/text.hpp>

#include "state/cures.hpp"
#include "state/staged_sink.hpp"

namespace teacup {

std::string OutputCheck::problemWith(const StateStamp& stamp) const {
  if (stamp.identity == state_.identity) {
    if (stamp.txid <= state_.txid) return "";
    return "has rows of a later checkpoint than the state's, so rows would be written twice";
  }
  // A topology of another name that is given a state of its own is another job, which may share the output.
  const bool mayBeThisJob = stamp.topology == state_.topology || state_.isByDefault;
  if (hasCheckpoint() || !mayBeThisJob) return "";
  return text::cat("was written by ", stamp.describeWriter(),
                   ", and this state is empty, so rows would be written twice");
}

bool OutputCheck::knowsStamp(const StateStamp& stamp, const std::string& output) const {
  const std::string problem = problemWith(stamp);
  if (!problem.empty()) refuse(output, problem);
  return problem.empty();
}

void OutputCheck::refuse(const std::string& output, const std::string& problem) const {
  if (state_.acceptsOutputs) return;
  throw Error(text::cat(output, " ", problem, ". Put back, or name, the state and the output of one moment. ",
                        "Or, to start again, remove the output and use ", cureFor(state_.address, "reset"),
                        ". Or, to go on with the output as it is, use ", cureFor(state_.address, "accept")));
}

void OutputCheck::noteGone(const std::string& output) const {
  if (state_.isByDefault) refuse(output, "has gone, but the state says that rows were written to it");
}

}  // namespace teacup
