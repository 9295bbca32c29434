#include <teacup/cluster/storm_submitter.hpp>
#include <teacup/errors.hpp>
#include <teacup/text.hpp>

#include <unistd.h>

#include <iostream>

#include "launcher/program_nimbus.hpp"

namespace teacup {
namespace {
thread_local Nimbus* threadNimbus = nullptr;
std::atomic<Nimbus*> programNimbus{nullptr};  // Publishes the Nimbus to the program's threads.
}  // namespace

StormSubmitter::Scope::Scope(Nimbus& nimbus) : outer_(threadNimbus) { threadNimbus = &nimbus; }
StormSubmitter::Scope::~Scope() { threadNimbus = outer_; }
ProgramNimbus::ProgramNimbus(Nimbus& nimbus) { programNimbus = &nimbus; }
ProgramNimbus::~ProgramNimbus() { programNimbus = nullptr; }

Nimbus& StormSubmitter::nimbus() {
  Nimbus* nimbus = threadNimbus != nullptr ? threadNimbus : programNimbus.load();
  if (nimbus == nullptr) {
    throw Error(
        "StormSubmitter has no cluster to submit to: call it inside teacup::run, or make a StormSubmitter::Scope");
  }
  return *nimbus;
}

std::string StormSubmitter::submitTopology(const std::string& name, const Config& conf,
                                           const StormTopology& topology, const SubmitOptions& options) {
  return nimbus().submitTopology(name, conf, topology, options);
}

std::string StormSubmitter::submitTopologyWithProgressBar(const std::string& name, const Config& conf,
                                                          const StormTopology& topology, SubmitOptions options) {
  options.progress = showProgress;
  return submitTopology(name, conf, topology, options);
}

void showProgress(const std::string& file, std::uint64_t sent, std::uint64_t total) {
  constexpr std::uint64_t kWidth = 40;
  const bool terminal = ::isatty(STDERR_FILENO) != 0;
  if (!terminal && sent < total) return;
  const std::uint64_t filled = total == 0 ? kWidth : kWidth * sent / total;
  std::cerr << text::cat(terminal ? "\r" : "", "uploading ", file, " [", std::string(filled, '='),
                         std::string(kWidth - filled, ' '), "] ", sent, " / ", total, " bytes",
                         sent < total ? "" : "\n");
}

}  // namespace teacup
