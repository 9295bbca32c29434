#include <teacup/cluster/prediction.hpp>
#include <teacup/config/keys.hpp>
#include <teacup/text.hpp>

#include "prediction/figures.hpp"

namespace teacup {
namespace {

constexpr const char* kLeftOutOfPredictions =
    "The model leaves out the work of ackers and checkpoints, failures, garbage collection, the size of tuples,\n"
    "the time that tuples spend in batches and windows, and calls that an asynchronous bolt has in flight. It\n"
    "takes a measured cost to be the same for every tuple, and on every machine.\n";

std::string tableOfComponents(const TopologyPrediction& prediction) {
  std::vector<std::vector<std::string>> rows{
      {"component", "executors", "computes", "sends", "waits", "fan-out", "load"}};
  for (const TopologyPrediction::Component& component : prediction.components) {
    rows.push_back({component.id, text::cat(component.executors), component.cost.toString(),
                    figures::time(component.sending), component.wait.toString(), figures::rounded(component.fanOut),
                    figures::percent(component.load)});
  }
  return text::table(rows);
}

std::string describeNeeds(const TopologyPrediction& prediction, const TopologyPrediction::Needs& needs) {
  if (!needs.obstacles.empty()) return "That rate cannot be reached. " + text::join(needs.obstacles, "\n") + "\n";
  std::vector<std::string> executors;
  executors.reserve(prediction.components.size());
  for (const TopologyPrediction::Component& component : prediction.components) {
    executors.push_back(text::cat(needs.executors.at(component.id), " for ", text::quote(component.id)));
  }
  std::string lines = text::cat("That rate needs ", text::count(static_cast<std::size_t>(needs.cores), "core"),
                                " in all, and these executors: ", text::join(executors, ", "), ".\n");
  if (needs.pending > 0) lines += text::cat(keys::kMaxSpoutPending, " must be at least ", needs.pending, ".\n");
  return lines;
}

}  // namespace

std::string TopologyPrediction::report() const {
  std::string lines =
      text::cat("On ", text::count(static_cast<std::size_t>(workers), "worker"), " of ",
                text::count(static_cast<std::size_t>(coresPerWorker), "core"), ":\n\n", tableOfComponents(*this),
                "\nThe highest steady rate is ", figures::rounded(highestRate),
                " tuples a second from the spouts.\n", limit, "\nAt ", figures::rounded(rate), " a second, ");
  if (latency) {
    lines += text::cat("the median latency is ", figures::time(latency->median), ", and the 99th percentile ",
                       figures::time(latency->percentile99), ".\n");
  } else {
    lines += "the topology falls behind.\n";
  }
  if (needs) lines += describeNeeds(*this, *needs);
  for (const std::string& caveat : caveats) lines += caveat + "\n";
  return lines + "\n" + kLeftOutOfPredictions;
}

}  // namespace teacup
