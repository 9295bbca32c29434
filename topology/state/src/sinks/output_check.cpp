#include <teacup/errors.hpp>
#include <teacup/text.hpp>

#include "state/cures.hpp"
#include "state/staged_sink.hpp"

namespace teacup {

bool OutputCheck::knowsStamp(const std::string& address, std::int64_t txid, const std::string& output) const {
  const bool isOwn = address == state_.address;
  if (isOwn && txid > state_.txid) {
    const std::string state = hasCheckpoint() ? text::cat("is at checkpoint ", state_.txid) : "is empty";
    refuse(output, text::cat("has the rows of checkpoint ", txid, ", but the state ", state,
                             ", so rows would be written twice"));
    return false;
  }
  // A program that names a new state means a new job. One that names none may only have lost sight of its own.
  if (!isOwn && state_.isByDefault && !hasCheckpoint()) {
    refuse(output, text::cat("was written by a job whose state is in ", text::quote(address), "; name that in ",
                             "topology.state.provider.config if this is the same job"));
    return false;
  }
  return true;
}

void OutputCheck::refuse(const std::string& output, const std::string& problem) const {
  if (state_.acceptsOutputs) return;
  throw Error(text::cat(output, " ", problem, ". Put back the state and the output of one moment. ",
                        "Or, to start again, remove the output and use ", cureFor(state_.address, "reset"),
                        ". Or, to go on with the output as it is, use ", cureFor(state_.address, "accept")));
}

void OutputCheck::noteGone(const std::string& output) const {
  if (state_.isByDefault) refuse(output, "has gone, but the state says that rows were written to it");
}

}  // namespace teacup
