#pragma once

#include <teacup/cluster/replay.hpp>
#include <teacup/config/keys.hpp>
#include <teacup/errors.hpp>
#include <teacup/testkit/complete_topology.hpp>
#include <teacup/text.hpp>

#include <charconv>
#include <cstdlib>

namespace teacup::testkit {

/// The kit submits each topology under this name.
inline constexpr std::string_view kTestName = "test";

/// Does what completeTopology() does, for a topology whose spouts have been replaced so that they emit `sources`.
CompletedTopology completeMockedTopology(LocalCluster& cluster, StormTopology mocked, MockedSources sources,
                                         const CompleteOptions& options);

inline MockedSources sourcesOf(const CompleteOptions& options) {
  MockedSources sources{options.mockedStreams, options.replayFailed};
  for (const auto& [spout, tuples] : options.mockedSources) sources.tuples[{spout}] = tuples;
  return sources;
}

/// Returns the config that the kit submits.
inline Config confOf(const CompleteOptions& options) {
  return Config().put(keys::kDryRun, !options.realOutputs).putAll(options.conf);
}

/// A cluster that the kit makes with these options logs nothing, and its topologies write nothing unless they ask
/// to.
inline ClusterOptions testClusterOptions(Simulation simulation) {
  return {.simulation = std::move(simulation),
          .layers = {.file = Config().put(keys::kLogLevel, "off").put(keys::kDryRun, true)}};
}

/// Returns "" if the variable is not set.
inline std::string environmentVariable(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

inline std::optional<std::uint64_t> seedFromEnvironment() {
  const std::string written = environmentVariable("TEACUP_SEED");
  if (written.empty()) return std::nullopt;
  std::uint64_t seed = 0;
  const auto [end, error] = std::from_chars(written.data(), written.data() + written.size(), seed);
  if (error != std::errc() || *end != '\0') {
    throw Error(text::cat("TEACUP_SEED must be a whole number, but is ", text::quote(written)));
  }
  return seed;
}

}  // namespace teacup::testkit
